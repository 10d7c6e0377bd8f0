/* A helper: a deskhand process that runs one request at a time. cli/library.py is its other end,
 * and describes what the two say. */

#ifndef DESKHAND_HELPER_H
#define DESKHAND_HELPER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct helper {
    pid_t pid;
    int socket;
    /* What it has said that has not been taken yet. */
    char *unread;
    size_t length, capacity;
    /* For whoever keeps a list of them. */
    struct helper *next;
};

/* Those that return an int give 0, or an errno value: EPIPE if the helper has gone, ETIMEDOUT if
 * it fell silent, EPROTO if it is not one. */

int deskhand_helper_start(char *program, char *const environment[], struct helper **started);

/* Whether one that was left idle is still there. */
bool deskhand_helper_is_ready(const struct helper *helper);

/* `fields` ends with NULL. `risky` is set if the command may have changed something. */
int deskhand_helper_ask(struct helper *helper, const char *const fields[], char **envelope,
                        bool *risky);

/* Ends and releases it. Unless `at_once`, it has a moment to leave by itself. */
void deskhand_helper_end(struct helper *helper, bool at_once);

#endif
