/* libdeskhand: deskhand's commands for C programs. JSON in, an envelope out. See docs/c.md. */

#ifndef DESKHAND_H
#define DESKHAND_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct deskhand deskhand;

/* A handle, which any number of threads may use at once. NULL only if memory ran out.
 *
 * `program` is the deskhand command, by path or by name on PATH. NULL means "deskhand".
 * `options` is a JSON object of options for every call, such as {"desktop":"work"}, or NULL.
 *
 * Both are copied, and so is the environment. Nothing is started yet: a fault in either argument
 * comes back from each call. A handle must not be used in the child of a fork. */
deskhand *deskhand_create(const char *program, const char *options);

/* Runs one request, such as {"command":"click","args":{"ref_id":"button=\"OK\"","app":"zenity"}}.
 *
 * Returns the envelope as one line of UTF-8, to be given to deskhand_free. Every failure is an
 * envelope too, a NULL argument included. NULL only if memory ran out, and then the command may
 * have run. No request is ever sent twice. */
char *deskhand_call(deskhand *handle, const char *request);

/* Releases an envelope. It may outlive its handle, and it may be NULL. */
void deskhand_free(char *envelope);

/* Ends the handle's helper processes and releases it. It may be NULL. No call may be under way.
 * Apps and private desktops stay as they are. */
void deskhand_destroy(deskhand *handle);

#ifdef __cplusplus
}
#endif

#endif
