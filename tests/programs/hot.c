/* Usage: hot CALLS [STALL_MILLISECONDS]
 * Calls a tiny function CALLS times from `often`, and half as many from `rarely`. One late call
 * stalls. Prints how many threads the process has at the end, and its floating-point flags; with a
 * stall, the microseconds that the calls took. */
#include <dirent.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile long total;
static long stall_at = -1, stall_milliseconds;

static void innermost(void)
{
    total++;
}

static void tiny(long call)
{
    if (call == stall_at)
        usleep(stall_milliseconds * 1000);
    innermost();
}

static void often(long calls)
{
    for (long call = 0; call < calls; call++)
        tiny(call);
}

static void rarely(long calls)
{
    for (long call = 0; call < calls; call++)
        tiny(call);
}

int main(int argc, char **argv)
{
    long calls = atol(argv[1]);
    if (argc > 2) {
        stall_at = calls - 10;
        stall_milliseconds = atol(argv[2]);
    }
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    often(calls);
    rarely(calls / 2);
    clock_gettime(CLOCK_MONOTONIC, &end);
    if (argc > 2) {
        printf("%ld\n",
               (end.tv_sec - start.tv_sec) * 1000000 + (end.tv_nsec - start.tv_nsec) / 1000);
        return 0;
    }
    int threads = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));)
        threads += entry->d_name[0] != '.';
    closedir(tasks);
    printf("%d %d\n", threads, fetestexcept(FE_ALL_EXCEPT));
    return 0;
}
