#include "sim/frontend/cleanup.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Each change to the list is one store, so a handler finds it whole. */
static Cleanup *cleanups;

void cleanup_add(Cleanup *cleanup)
{
    cleanup->next = cleanups;
    atomic_signal_fence(memory_order_seq_cst);
    cleanups = cleanup;
    atomic_signal_fence(memory_order_seq_cst);
}

void cleanup_cancel(Cleanup *cleanup)
{
    Cleanup **link = &cleanups;
    while (*link && *link != cleanup)
        link = &(*link)->next;
    if (*link)
        *link = cleanup->next;
    atomic_signal_fence(memory_order_seq_cst);
}

static void unblock(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
}

void die_by_signal(int number)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (const Cleanup *cleanup = cleanups; cleanup; cleanup = cleanup->next) {
        if (cleanup->undo)
            cleanup->undo();
        if (cleanup->path && unlink(cleanup->path) != 0)
            rmdir(cleanup->path);
    }
    signal(number, SIG_DFL);
    raise(number);
    unblock(number);
    _exit(128 + number); /* the first process of a container is immune to its own signals */
}

void catch_signal(int number, void (*handler)(int))
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

void clean_up_at_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        catch_signal(fatal[i], die_by_signal);
}

int fork_dependent(void)
{
    pid_t parent = getpid(), child = fork();
    if (child != 0)
        return child;
    cleanups = NULL;
    signal(SIGTERM, die_by_signal);
    unblock(SIGTERM);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        die_by_signal(SIGTERM);
    return 0;
}
