/* Walks at random through a table that fits a core's own cache, and prints the CPU time that took.
 * Each switch of threads makes it load the table again. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CELLS = (768 << 10) / sizeof(unsigned), STEPS = 30000000 };

int main(void)
{
    static unsigned next[CELLS];
    for (unsigned i = 1; i < CELLS; i++) {
        unsigned earlier = (unsigned)random() % i;
        next[i] = next[earlier];
        next[earlier] = i;
    }
    clock_t start = clock();
    unsigned at = 0;
    for (int step = 0; step < STEPS; step++)
        at = next[at];
    printf("%u %f\n", at, (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
