/* A process with one thread takes a private mutex, then waits for a shared one. */
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

struct shared {
    pthread_mutex_t lock;
    _Atomic int held;
};

int main(void)
{
    static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    if (pthread_mutex_lock(&own) || pthread_mutex_trylock(&own) != EBUSY)
        return 1;

    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t between_processes;
    pthread_mutexattr_init(&between_processes);
    pthread_mutexattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&shared->lock, &between_processes);
    if (fork() == 0) {
        pthread_mutex_lock(&shared->lock);
        shared->held = 1;
        /* glibc's lock word is 2 once someone waits. */
        while (__atomic_load_n(&shared->lock.__data.__lock, __ATOMIC_RELAXED) != 2)
            usleep(1000);
        _exit(pthread_mutex_unlock(&shared->lock));
    }
    while (!shared->held)
        usleep(1000);
    return pthread_mutex_lock(&shared->lock);
}
