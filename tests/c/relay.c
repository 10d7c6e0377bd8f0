/* Prints the envelope for each line of its input: relay PROGRAM OPTIONS
 *
 * The word NULL stands for that pointer. A line that starts with & is sent by a thread of its own,
 * and `cd FOLDER` changes the folder. A timer interrupts it all the while, as a profiler would. */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "deskhand.h"

static deskhand *handle;

static const char *or_null(const char *word)
{
    return strcmp(word, "NULL") == 0 ? NULL : word;
}

static void print(char *envelope)
{
    puts(envelope);
    deskhand_free(envelope);
}

static void *relay(void *request)
{
    print(deskhand_call(handle, or_null(request)));
    free(request);
    return NULL;
}

static void tick(int number)
{
    (void)number;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    if (getenv("RELAY_IGNORES_CHILDREN"))
        signal(SIGCHLD, SIG_IGN);
    if (!getenv("RELAY_HAS_NO_HANDLE"))
        handle = deskhand_create(or_null(words[1]), or_null(words[2]));

    pthread_t threads[16];
    size_t started = 0, capacity = 0;
    char *line = NULL;
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == '&' && started < sizeof threads / sizeof *threads)
            pthread_create(&threads[started++], NULL, relay, strdup(line + 1));
        else if (strncmp(line, "cd ", 3) != 0)
            relay(strdup(line));
        else if (chdir(line + 3) < 0)
            abort();
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(line);
    deskhand_free(NULL);
    deskhand_destroy(handle);
    return 0;
}
