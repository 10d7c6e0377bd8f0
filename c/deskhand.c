/* A handle is a pool of helpers. Each call has one to itself, so a long wait delays no other. */

#pragma GCC visibility push(default)
#include "deskhand.h"
#pragma GCC visibility pop

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "helper.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#else
extern char **environ;
#endif

#define MOST_IDLE 8
#define SAFE "\"delivery\":\"not_delivered\",\"retry\":\"safe\""
#define UNSAFE "\"delivery\":\"delivery_uncertain\",\"retry\":\"unsafe\""

struct deskhand {
    char *program;
    char *options;
    char **environment;
    /* It guards the two fields below, and is never held while waiting. */
    pthread_mutex_t mutex;
    struct helper *idle;
    int idle_count;
};

/* These go into JSON as they are, so none holds text from outside. */
struct failure {
    const char *code, *kind, *message, *suggestion, *disposition;
};

static const struct failure NULL_ARGUMENT = {
    "INVALID_ARGS", "null_argument", "The handle or the request is NULL",
    "Pass a handle from deskhand_create, and a JSON object.", SAFE};
static const struct failure NOT_STARTED = {
    "INTERNAL", "helper_unavailable", "The deskhand program could not be started",
    "Give deskhand_create its path, or put it on PATH, and check that `deskhand version` runs.",
    SAFE};
static const struct failure LOST = {
    "INTERNAL", "helper_lost", "The deskhand process was lost during the command",
    "Nothing was changed; run it again.", SAFE};
static const struct failure LOST_WHILE_CHANGING = {
    "ACTION_FAILED", "helper_lost",
    "The deskhand process was lost during the command, which may have taken effect",
    "It was not sent again. Look at the app before you repeat it.", UNSAFE};

/* strerror is not used: its text is in the locale's encoding, and it need not be thread-safe. */
static const char *cause_of(int fault)
{
    switch (fault) {
    case ENOENT:
    case ENOTDIR:
        return "it was not found";
    case EACCES:
    case ENOEXEC:
        return "it is not executable";
    case EPIPE:
        return "it exited";
    case ETIMEDOUT:
        return "it stopped answering";
    case EPROTO:
        return "it does not answer as deskhand does";
    default:
        return "the system refused a resource";
    }
}

static char *envelope_of(const struct failure *failure, int fault)
{
    char text[640];
    snprintf(text, sizeof text,
             "{\"version\":\"2.6\",\"ok\":false,\"command\":\"unknown\",\"error\":{\"code\":\"%s\","
             "\"message\":\"%s%s%s\",\"suggestion\":\"%s\","
             "\"details\":{\"kind\":\"%s\",\"errno\":%d},\"disposition\":{%s}}}",
             failure->code, failure->message, fault ? ": " : "", fault ? cause_of(fault) : "",
             failure->suggestion, failure->kind, fault, failure->disposition);
    return strdup(text);
}

static void free_strings(char **strings)
{
    for (char **each = strings; each && *each; each++)
        free(*each);
    free(strings);
}

static char **copy_strings(char *const strings[])
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        if (!(copy[i] = strdup(strings[i]))) {
            free_strings(copy);
            return NULL;
        }
    }
    return copy;
}

static struct helper *take_idle(deskhand *handle)
{
    pthread_mutex_lock(&handle->mutex);
    struct helper *helper = handle->idle;
    if (helper) {
        handle->idle = helper->next;
        handle->idle_count--;
    }
    pthread_mutex_unlock(&handle->mutex);
    return helper;
}

static int borrow(deskhand *handle, struct helper **helper)
{
    while ((*helper = take_idle(handle))) {
        if (deskhand_helper_is_ready(*helper))
            return 0;
        deskhand_helper_end(*helper, true);
    }
    return deskhand_helper_start(handle->program, handle->environment, helper);
}

static void give_back(deskhand *handle, struct helper *helper)
{
    pthread_mutex_lock(&handle->mutex);
    bool kept = handle->idle_count < MOST_IDLE;
    if (kept) {
        helper->next = handle->idle;
        handle->idle = helper;
        handle->idle_count++;
    }
    pthread_mutex_unlock(&handle->mutex);
    if (!kept)
        deskhand_helper_end(helper, false);
}

static char *run(deskhand *handle, const char *request)
{
    struct helper *helper;
    int fault = borrow(handle, &helper);
    if (fault)
        return envelope_of(&NOT_STARTED, fault);
    char *folder = getcwd(NULL, 0), *envelope = NULL;
    const char *const fields[] = {folder ? folder : "", handle->options, request, NULL};
    bool risky = false;
    fault = deskhand_helper_ask(helper, fields, &envelope, &risky);
    free(folder);
    if (fault) {
        deskhand_helper_end(helper, true);
        return envelope_of(risky ? &LOST_WHILE_CHANGING : &LOST, fault);
    }
    give_back(handle, helper);
    return envelope;
}

deskhand *deskhand_create(const char *program, const char *options)
{
    deskhand *handle = calloc(1, sizeof *handle);
    if (!handle || pthread_mutex_init(&handle->mutex, NULL) != 0) {
        free(handle);
        return NULL;
    }
    handle->program = strdup(program ? program : "deskhand");
    handle->options = strdup(options ? options : "{}");
    handle->environment = copy_strings(environ);
    if (handle->program && handle->options && handle->environment)
        return handle;
    deskhand_destroy(handle);
    return NULL;
}

char *deskhand_call(deskhand *handle, const char *request)
{
    if (!handle || !request)
        return envelope_of(&NULL_ARGUMENT, 0);
    /* A thread that was cancelled half-way would leave its helper behind. */
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    char *envelope = run(handle, request);
    pthread_setcancelstate(before, &before);
    return envelope;
}

void deskhand_free(char *envelope)
{
    free(envelope);
}

void deskhand_destroy(deskhand *handle)
{
    if (!handle)
        return;
    for (struct helper *helper; (helper = take_idle(handle));)
        deskhand_helper_end(helper, false);
    pthread_mutex_destroy(&handle->mutex);
    free_strings(handle->environment);
    free(handle->options);
    free(handle->program);
    free(handle);
}
