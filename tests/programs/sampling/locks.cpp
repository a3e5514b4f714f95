// Threads that are nearly always inside malloc, the loader or the unwinder, while another forks.
#include "burn.h"

#include <cstdlib>
#include <dlfcn.h>
#include <execinfo.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static void allocate()
{
    void *volatile block = std::malloc(1 << 14);
    std::free(block);
}

static void load()
{
    dlclose(dlopen("./libplugin.so", RTLD_NOW));
}

static void unwind()
{
    void *stack[8];
    try {
        throw backtrace(stack, 8);
    } catch (int) {
        allocate();
    }
}

static void repeat(void (*chore)())
{
    while (cpu_milliseconds() < 120)
        for (int i = 0; i < 20; i++)
            chore();
}

int main()
{
    std::thread team[] = {std::thread(repeat, allocate), std::thread(repeat, load),
                          std::thread(repeat, unwind)};
    int status = 0;
    for (int i = 0; i < 5 && !status; i++) {
        if (fork() == 0) {
            BURN(15);
            _exit(0);
        }
        wait(&status);
    }
    for (std::thread &thread : team)
        thread.join();
    return status != 0;
}
