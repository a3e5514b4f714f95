/* Preloaded, this gives each rank the clocks of another host: seconds off, and faster by 4%
 * for each rank. With -DSLIGHT they are only 3 ms off for each. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    const char *text = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
    long rank = text ? atol(text) : 0;
    struct timespec up;
    if (syscall(SYS_clock_gettime, clock, time) || syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &up))
        return -1;
#ifdef SLIGHT
    long skew = 3000000;
#else
    long skew = 3000000000 + (up.tv_sec * 1000000000 + up.tv_nsec) / 25;
#endif
    long nanoseconds = time->tv_nsec + skew * rank;
    time->tv_sec += nanoseconds / 1000000000;
    time->tv_nsec = nanoseconds % 1000000000;
    return 0;
}
