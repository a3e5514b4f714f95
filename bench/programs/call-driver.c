/* Usage: call-driver flat|siblings|deep THREADS BATCHES
 * Times the variants of call-kernels.c in turn, and prints what the floor and the measured variant
 * add to a call, in nanoseconds, and the ratio of the two. Each is a median over the batches. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PLAIN, FLOOR, MEASURED, VARIANTS, CALLS = 20000, WARM_UP = 400000, MOST_BATCHES = 1000 };

typedef long kernel(long calls);
kernel plain_flat, plain_siblings, plain_deep, floor_flat, floor_siblings, floor_deep,
    measured_flat, measured_siblings, measured_deep;

static const struct setting {
    const char *name;
    kernel *variants[VARIANTS];
} settings[] = {
    {"flat", {plain_flat, floor_flat, measured_flat}},
    {"siblings", {plain_siblings, floor_siblings, measured_siblings}},
    {"deep", {plain_deep, floor_deep, measured_deep}},
};

static const struct setting *chosen = settings;
static int batches;
static pthread_barrier_t together;

struct results {
    double floor[MOST_BATCHES], added[MOST_BATCHES], ratio[MOST_BATCHES];
};

static double nanoseconds_per_call(kernel *run)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    long calls = run(CALLS);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           (double)calls;
}

static void *measure(void *argument)
{
    struct results *results = argument;
    chosen->variants[MEASURED](WARM_UP);
    pthread_barrier_wait(&together);
    for (int batch = 0; batch < batches; batch++) {
        double plain = nanoseconds_per_call(chosen->variants[PLAIN]);
        results->floor[batch] = nanoseconds_per_call(chosen->variants[FLOOR]) - plain;
        results->added[batch] = nanoseconds_per_call(chosen->variants[MEASURED]) - plain;
        results->ratio[batch] = results->added[batch] / results->floor[batch];
    }
    return NULL;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, batches, sizeof *values, compare);
    return values[batches / 2];
}

int main(int argc, char **argv)
{
    static struct results mine, others;
    if (argc != 4 || (batches = atoi(argv[3])) > MOST_BATCHES)
        return EXIT_FAILURE;
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (strcmp(argv[1], settings[i].name) == 0)
            chosen = &settings[i];
    int two = atoi(argv[2]) == 2;
    pthread_t other;
    pthread_barrier_init(&together, NULL, 1 + two);
    if (two)
        pthread_create(&other, NULL, measure, &others);
    measure(&mine);
    if (two)
        pthread_join(other, NULL);
    printf("%.2f %.2f %.3f\n", median(mine.floor), median(mine.added), median(mine.ratio));
    return EXIT_SUCCESS;
}
