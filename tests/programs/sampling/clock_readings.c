/* Works for a while, and prints how often the sampler read the thread's CPU clock meanwhile. */
#include "burn.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile int readings;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    readings += clock == CLOCK_THREAD_CPUTIME_ID;
    return syscall(SYS_clock_gettime, clock, time);
}

int main(void)
{
    BURN(200);
    printf("%d\n", readings);
    return 0;
}
