/* Spends 60, 30 and 10 percent of its time in three functions. */
#include "burn.h"

APART void large(void)
{
    BURN(180); /* line of large */
}

APART void middle(void)
{
    BURN(90);
}

static inline __attribute__((always_inline)) void inner(void)
{
    BURN(30); /* line of inner */
}

static inline __attribute__((always_inline)) void outer(void)
{
    inner(); /* call of inner */
}

APART void small(void)
{
    outer(); /* call of outer */
}

int main(void)
{
    large(); /* call of large */
    middle();
    small();
    return 0;
}
