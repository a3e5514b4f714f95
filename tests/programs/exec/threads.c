/* One contended lock, one condition and one barrier, among many locks that are free. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <threads.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t meeting;

static void *worker(void *argument)
{
    pthread_setname_np(pthread_self(), "own <name>");
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    pthread_barrier_wait(&meeting);
    return argument;
}

static void *quitter(void *argument)
{
    pthread_barrier_wait(&meeting);
    pthread_exit(argument);
}

static int modern(void *argument)
{
    return -*(int *)argument;
}

int main(void)
{
    pthread_t first, second;
    thrd_t third;
    void *result;
    int number = 7;
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    pthread_barrier_init(&meeting, NULL, 3);
    pthread_mutex_lock(&lock);
    assert(pthread_cond_timedwait(&changed, &lock, &(struct timespec){0}) == ETIMEDOUT);
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    pthread_create(&first, NULL, worker, &first);
    pthread_create(&second, NULL, quitter, &second);
    pthread_setname_np(second, "given");
    while (__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED) != 2) /* has a waiter */
        thrd_yield();
    pthread_mutex_unlock(&lock);
    pthread_barrier_wait(&meeting);
    assert(pthread_join(first, &result) == 0 && result == &first);
    assert(pthread_join(second, &result) == 0 && result == &second);
    assert(thrd_create(&third, modern, &number) == thrd_success);
    thrd_join(third, &number);
    return printf("%d\n", number) < 0;
}
