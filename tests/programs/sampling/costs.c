/* Each function has its own kind of cost: page faults, computing, the kernel, sleep. */
#include "burn.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

APART void touch(long pages)
{
    long size = pages * getpagesize();
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (long at = 0; at < size; at += size / pages)
        memory[at] = 1; /* line of the faults */
    munmap((void *)memory, size);
}

APART void first(void)
{
    touch(1000);
}

APART void second(void)
{
    touch(4000);
}

APART void compute(void)
{
    BURN(100);
}

APART void draw(void)
{
    static char bytes[1 << 16];
    int source = open("/dev/urandom", O_RDONLY);
    for (double end = cpu_milliseconds() + 100; cpu_milliseconds() < end;)
        if (read(source, bytes, sizeof bytes) < 0)
            break;
    close(source);
}

APART void rest(void)
{
    for (int i = 0; i < 10; i++)
        usleep(10000);
}

int main(void)
{
    first();
    second();
    compute();
    draw();
    rest();
    return 0;
}
