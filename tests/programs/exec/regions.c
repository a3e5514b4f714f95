/* Each form of parallel region, with 3 threads. Tests know the lines of the first two. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    long sum = 0, tasks = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
    {
        sum++;
#pragma omp barrier
        sum++;
    }
    usleep(600000);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel for num_threads(3) schedule(dynamic)
        for (int i = 0; i < 10; i++)
            __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);
    }
#pragma omp parallel sections num_threads(3)
    {
#pragma omp section
        __atomic_add_fetch(&sum, 100, __ATOMIC_RELAXED);
#pragma omp section
        __atomic_add_fetch(&sum, 200, __ATOMIC_RELAXED);
    }
#pragma omp parallel num_threads(3) reduction(task, + : tasks)
#pragma omp single
    for (int i = 1; i <= 5; i++) {
#pragma omp task in_reduction(+ : tasks) firstprivate(i)
        tasks += i;
    }
    return printf("%ld %ld\n", sum, tasks) < 0;
}
