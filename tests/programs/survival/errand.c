/* A little of everything that makes the runtime allocate memory or touch files. */
#include "scenario.h"

#include <setjmp.h>
#include <ucontext.h>

static jmp_buf back;

static void descend(int levels)
{
    if (!levels)
        longjmp(back, 1);
    if (levels > 0)
        descend(levels - 1);
    sink = levels;
}

static void *climb(void *levels)
{
    errno = EDOM;
    if (!setjmp(back))
        descend(*(int *)levels);
    CHECK(errno == EDOM);
    return NULL;
}

static void coroutine(void)
{
    puts("coroutine");
}

static void errand(void)
{
    static ucontext_t here, there;
    static _Alignas(16) char stack[64 << 10];
    climb(&(int){1000});
    join_thread(start_thread(climb, &(int){1}));
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        climb(&(int){1});
        _exit(5);
    }
    printf("child ended with %d\n", exit_status_of(child));
}

int main(int argc, char **argv)
{
    CHECK(argc > 1 && errno == 0);
    RUN_SCENARIO(argv, errand);
    return 3;
}
