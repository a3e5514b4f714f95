/* Exceptions and C++ coroutines. The functions are small, so that compilers inline them. */
#include "scenario.h"
#include "task.hpp"

static void leaf()
{
    sink = 1;
}

static void after()
{
    sink = 2;
}

static void thrower()
{
    if (sink >= 0)
        throw 1;
}

static void middle()
{
    leaf();
    thrower();
}

static void caught()
{
    REPEAT (100) {
        try {
            middle();
        } catch (int) {
            leaf();
        }
        after();
    }
}

static void rethrower()
{
    try {
        middle();
    } catch (...) {
        leaf();
        throw;
    }
}

static void rethrown()
{
    REPEAT (100) {
        try {
            rethrower();
        } catch (int) {
        }
        after();
    }
}

static void tidy(int *)
{
    sink = 3;
}

static void holder()
{
    int held __attribute__((cleanup(tidy))) = 0;
    middle();
}

static void cleanups()
{
    REPEAT (100) {
        try {
            holder();
        } catch (int) {
        }
    }
}

static void recurse(int levels)
{
    if (levels == 0)
        thrower();
    if (levels != 2)
        return recurse(levels - 1);
    try {
        recurse(levels - 1);
    } catch (int) {
    }
    after();
}

static void caught_in_recursion()
{
    REPEAT (10)
        recurse(3);
}

static void quit()
{
    pthread_exit(nullptr);
}

static void *quitter(void *)
{
    int held __attribute__((cleanup(tidy))) = 0;
    quit();
    return nullptr;
}

static void forced_unwinding()
{
    join_thread(start_thread(quitter, nullptr));
}

static Task generator()
{
    for (int i = 0; i < 10; i++) {
        leaf();
        co_await std::suspend_always();
        try {
            thrower();
        } catch (int) {
        }
    }
}

static void step(Task task)
{
    task.handle.resume();
    after();
}

static void coroutines()
{
    Task task = generator();
    while (!task.handle.done())
        step(task);
    task.handle.destroy();
    after();
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    RUN_SCENARIO(argv, caught, rethrown, cleanups, caught_in_recursion, forced_unwinding,
                 coroutines);
}
