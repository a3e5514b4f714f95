/* Usage: serial SCENE [COUNT]. Each scene has known calls. */
#define _GNU_SOURCE
#include <TAU.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile long sink, alarms;
static long count = 100;
static jmp_buf escape;
static ucontext_t outside, inside;

void leaf(void)
{
    sink++;
}

void first(void)
{
    leaf();
}

void last(void)
{
    TAU_TRIGGER_EVENT("Residual", 0.25);
}

void many(void)
{
    first();
    for (long i = 1; i < count; i++)
        leaf();
    last();
}

void die(int how)
{
    raise(how);
}

void *worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    many();
    return NULL;
}

void threads(void)
{
    pthread_t left, right;
    pthread_create(&left, NULL, worker, "left");
    pthread_create(&right, NULL, worker, "\"right\" <&>");
    pthread_join(left, NULL);
    pthread_join(right, NULL);
}

void forks(void)
{
    pid_t child = fork();
    many();
    if (child)
        waitpid(child, NULL, 0);
}

void on_alarm(int number)
{
    alarms += number == SIGALRM;
}

void signals(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (alarms < count)
        leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

void descend(long depth)
{
    if (!depth)
        longjmp(escape, 1);
    descend(depth - 1);
}

void coroutine(void)
{
    for (;;) {
        leaf();
        swapcontext(&inside, &outside);
    }
}

void jumps(void)
{
    static char stack[1 << 18];
    if (!setjmp(escape))
        descend(count);
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&inside, coroutine, 0);
    for (int i = 0; i < 5; i++)
        swapcontext(&outside, &inside);
    last();
}

void nap(long microseconds)
{
    usleep(microseconds);
}

void naps(void)
{
    for (int i = 1; i <= 200; i++)
        nap(i % 100 == 0 ? 30000 : i % 5 == 0 ? 2000 : 100);
}

void hang(void)
{
    puts("ready");
    fflush(stdout);
    pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"threads", threads},
                  {"forks", forks},
                  {"signals", signals},
                  {"jumps", jumps},
                  {"naps", naps}};
    if (argc > 2)
        count = atol(argv[2]);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (!strcmp(argv[1], scenes[i].name)) {
            scenes[i].play();
            return 0;
        }
    }
    many();
    if (!strcmp(argv[1], "segv"))
        die(SIGSEGV);
    if (!strcmp(argv[1], "kill"))
        die(SIGKILL);
    if (!strcmp(argv[1], "hang"))
        hang();
    return 0;
}
