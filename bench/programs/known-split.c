/* Three functions do the same work in the ratio 6 : 3 : 1, in bursts much shorter than a sample's
 * period, below 20 frames. The argument is the number of rounds. */
#include <stdlib.h>

static volatile unsigned long state = 1;

static inline __attribute__((always_inline)) void churn(int units)
{
    unsigned long value = state;
    for (int i = 0; i < units * 10000; i++)
        value = value * value + 12345;
    state = value;
}

__attribute__((noipa)) void large(void)
{
    churn(6);
}

__attribute__((noipa)) void middle(void)
{
    churn(3);
}

__attribute__((noipa)) void small(void)
{
    churn(1);
}

__attribute__((noipa)) void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth) {
        descend(depth - 1);
    } else {
        large();
        middle();
        small();
    }
    state++;
}

int main(int argc, char **argv)
{
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--)
        descend(20);
    return 0;
}
