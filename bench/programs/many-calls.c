/* Usage: many-calls COUNT. Makes that many short calls, among a few functions. */
#include <stdlib.h>

#define APART __attribute__((noinline))

static volatile long sink;

APART void add(long value)
{
    sink += value;
}

APART void mix(long value)
{
    sink ^= value;
}

APART void step(long value)
{
    add(value);
    mix(value);
    add(value);
    sink++;
}

int main(int argc, char **argv)
{
    for (long calls = argc > 1 ? atol(argv[1]) : 0; calls > 0; calls -= 4)
        step(calls);
    return 0;
}
