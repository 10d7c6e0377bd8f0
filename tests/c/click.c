/* Reads a zenity question from several threads at once, and then answers it: click APP */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "deskhand.h"

#define READERS 4
#define ROUNDS 5

static deskhand *handle;
static const char *app;

static void expect(const char *command, const char *args, const char *wanted)
{
    char request[256];
    snprintf(request, sizeof request, "{\"command\":\"%s\",\"args\":{\"app\":\"%s\",%s}}", command,
             app, args);
    char *envelope = deskhand_call(handle, request);
    if (!strstr(envelope, "\"ok\":true") || !strstr(envelope, wanted)) {
        fprintf(stderr, "%s gave %s\n", request, envelope);
        exit(1);
    }
    deskhand_free(envelope);
}

/* Threads ask different things, so that one which got another's envelope would notice. */
static void *read_button(void *name)
{
    char args[128], wanted[64];
    snprintf(args, sizeof args, "\"ref_id\":\"button:%s\",\"timeout_ms\":30000", (char *)name);
    snprintf(wanted, sizeof wanted, "\"value\":\"%s\"", (char *)name);
    for (int round = 0; round < ROUNDS; round++)
        expect("get", args, wanted);
    return NULL;
}

int main(int count, char **words)
{
    if (count != 2 || !(handle = deskhand_create(NULL, "{\"headless\":true}")))
        return 2;
    app = words[1];
    pthread_t readers[READERS];
    for (int i = 0; i < READERS; i++)
        pthread_create(&readers[i], NULL, read_button, i % 2 ? "Yes" : "No");
    for (int i = 0; i < READERS; i++)
        pthread_join(readers[i], NULL);
    expect("click", "\"ref_id\":\"button:Yes\"", "\"command\":\"click\"");
    deskhand_destroy(handle);
    return 0;
}
