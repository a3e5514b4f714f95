/* Usage: hot CALLS [STALL_MILLISECONDS]
 * Calls a tiny function CALLS times from `often`, and half as many from `rarely`. One late call
 * stalls. Prints how many threads the process has at the end, and its floating-point flags. */
#include <dirent.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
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
    often(calls);
    rarely(calls / 2);
    int threads = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));)
        threads += entry->d_name[0] != '.';
    closedir(tasks);
    printf("%d %d\n", threads, fetestexcept(FE_ALL_EXCEPT));
    return 0;
}
