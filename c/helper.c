#include "helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A helper that is at work speaks every second. */
#ifndef DESKHAND_SILENCE_MS
#define DESKHAND_SILENCE_MS 30000
#endif
#define PARTING_MS 2000
#define CHUNK_BYTES 65536
#define LONGEST_LINE ((size_t)1 << 30)
#define GREETING "libdeskhand 1"
#define ABOUT_TO_CHANGE "!"

static long long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* A deadline, and not a duration, so that a program's timer signals cannot prolong the wait. */
static int await(int socket, short event, long long deadline)
{
    for (;;) {
        struct pollfd watched = {.fd = socket, .events = event};
        long long left = deadline - now_ms();
        int ready = poll(&watched, 1, left > 0 ? (int)left : 0);
        if (ready >= 0)
            return ready ? 0 : ETIMEDOUT;
        if (errno != EINTR)
            return errno;
    }
}

static bool should_retry(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static int send_field(struct helper *helper, const char *text)
{
    for (size_t left = strlen(text) + 1; left > 0;) {
        int fault = await(helper->socket, POLLOUT, now_ms() + DESKHAND_SILENCE_MS);
        if (fault)
            return fault;
        ssize_t sent = send(helper->socket, text, left, MSG_NOSIGNAL);
        if (sent < 0 && !should_retry())
            return EPIPE;
        if (sent > 0) {
            text += sent;
            left -= (size_t)sent;
        }
    }
    return 0;
}

static int receive_more(struct helper *helper, long long deadline)
{
    if (helper->capacity - helper->length < CHUNK_BYTES) {
        size_t capacity = 2 * helper->capacity + CHUNK_BYTES;
        char *larger = realloc(helper->unread, capacity);
        if (!larger)
            return ENOMEM;
        helper->unread = larger;
        helper->capacity = capacity;
    }
    int fault = await(helper->socket, POLLIN, deadline);
    if (fault)
        return fault;
    ssize_t count = recv(helper->socket, helper->unread + helper->length, CHUNK_BYTES, 0);
    if (count <= 0)
        return count < 0 && should_retry() ? 0 : EPIPE;
    helper->length += (size_t)count;
    return 0;
}

/* Without its line feed. The caller frees it. */
static int receive_line(struct helper *helper, size_t longest, char **line)
{
    long long deadline = now_ms() + DESKHAND_SILENCE_MS;
    size_t end = 0;
    for (;; end++) {
        while (end == helper->length) {
            int fault = end > longest ? EPROTO : receive_more(helper, deadline);
            if (fault)
                return fault;
        }
        if (helper->unread[end] == '\n')
            break;
    }
    if (!(*line = strndup(helper->unread, end)))
        return ENOMEM;
    helper->length -= end + 1;
    memmove(helper->unread, helper->unread + end + 1, helper->length);
    return 0;
}

/* Both ends are kept off 0, 1 and 2: a program that has closed those may still print to them. */
static int open_sockets(int ends[2])
{
    int type = SOCK_STREAM, first[2], fault = 0;
#ifdef SOCK_CLOEXEC
    type |= SOCK_CLOEXEC;
#endif
    if (socketpair(AF_UNIX, type, 0, first) < 0)
        return errno;
    for (int i = 0; i < 2; i++) {
        if ((ends[i] = fcntl(first[i], F_DUPFD_CLOEXEC, 3)) < 0)
            fault = errno;
        close(first[i]);
    }
    if (!fault && fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
        fault = errno;
    for (int i = 0; fault && i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
    return fault;
}

/* In a process group of its own, so that Ctrl+C is the program's business alone, and with none of
 * the program's signals blocked or ignored. */
static int set_apart(posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    int fault = posix_spawnattr_setsigmask(attributes, &none);
    if (!fault)
        fault = posix_spawnattr_setsigdefault(attributes, &all);
    short flags = POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    return fault ? fault : posix_spawnattr_setflags(attributes, flags);
}

static int spawn(char *program, char *const environment[], int socket, pid_t *pid)
{
    char flag[] = "--for-libdeskhand";
    char *const words[] = {program, flag, NULL};
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    int fault = posix_spawnattr_init(&attributes);
    if (fault)
        return fault;
    if (!(fault = posix_spawn_file_actions_init(&actions))) {
        fault = set_apart(&attributes);
        if (!fault)
            fault = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
        if (!fault)
            fault = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null",
                                                     O_WRONLY, 0);
        if (!fault)
            fault = posix_spawnp(pid, program, &actions, &attributes, words, environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return fault;
}

int deskhand_helper_start(char *program, char *const environment[], struct helper **started)
{
    int ends[2], fault = open_sockets(ends);
    if (fault)
        return fault;
    struct helper *helper = calloc(1, sizeof *helper);
    fault = helper ? spawn(program, environment, ends[1], &helper->pid) : ENOMEM;
    close(ends[1]);
    if (fault) {
        close(ends[0]);
        free(helper);
        return fault;
    }
    helper->socket = ends[0];
    char *greeting = NULL;
    fault = receive_line(helper, sizeof GREETING, &greeting);
    if (!fault && strcmp(greeting, GREETING) != 0)
        fault = EPROTO;
    free(greeting);
    if (fault)
        deskhand_helper_end(helper, true);
    else
        *started = helper;
    return fault;
}

bool deskhand_helper_is_ready(const struct helper *helper)
{
    /* An idle one says nothing, so anything to read is its end. */
    return await(helper->socket, POLLIN, 0) == ETIMEDOUT;
}

int deskhand_helper_ask(struct helper *helper, const char *const fields[], char **envelope,
                        bool *risky)
{
    int fault = 0;
    for (; !fault && *fields; fields++)
        fault = send_field(helper, *fields);
    if (fault)
        return fault;
    char *line;
    while (!(fault = receive_line(helper, LONGEST_LINE, &line))) {
        if (line[0] == '{') {
            *envelope = line;
            return 0;
        }
        if (strcmp(line, ABOUT_TO_CHANGE) == 0)
            *risky = true;
        else if (line[0])
            fault = EPROTO;
        free(line);
        if (fault)
            break;
    }
    /* Only one that has gone is known to have said all that it will. */
    if (fault != EPIPE)
        *risky = true;
    return fault;
}

static bool has_exited(pid_t pid, long long deadline)
{
    const struct timespec pause = {.tv_nsec = 1000000};
    /* An error means that the program reaps children itself. The pid may be another's by now. */
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (now_ms() >= deadline)
            return false;
        nanosleep(&pause, NULL);
    }
    return true;
}

void deskhand_helper_end(struct helper *helper, bool at_once)
{
    /* Closing alone would go unnoticed while a fork of the program holds a copy. */
    shutdown(helper->socket, SHUT_RDWR);
    close(helper->socket);
    if (!has_exited(helper->pid, now_ms() + (at_once ? 0 : PARTING_MS))) {
        /* The group, since the program may be a script around deskhand. */
        kill(-helper->pid, SIGKILL);
        has_exited(helper->pid, now_ms() + PARTING_MS);
    }
    free(helper->unread);
    free(helper);
}
