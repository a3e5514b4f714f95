/* Reads the clock for half a second, and prints the percentage of it that went to interruptions.
 * Longer ones than a millisecond are the scheduler's, and are left out. */
#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    double start = now(), last = start, lost = 0;
    while (last - start < 0.5) {
        double time = now();
        if (time - last > 1e-6 && time - last < 1e-3)
            lost += time - last;
        last = time;
    }
    printf("%.3f\n", 100 * lost / (last - start));
    return 0;
}
