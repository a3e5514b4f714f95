/* Heat flows along a rod. The timers and the event are placed by hand. */
#include <TAU.h>

#include <math.h>
#include <stdio.h>

enum { CELLS = 20000, STEPS = 2000 };
static double now[CELLS], next[CELLS];

static void diffuse(void)
{
    TAU_PROFILE("diffuse", "", TAU_USER);
    for (int i = 1; i < CELLS - 1; i++)
        next[i] = (now[i - 1] + now[i] + now[i + 1]) / 3;
}

static double advance(void)
{
    TAU_PROFILE("advance", "", TAU_USER);
    double change = 0;
    for (int i = 1; i < CELLS - 1; i++) {
        change += fabs(next[i] - now[i]);
        now[i] = next[i];
    }
    return change;
}

int main(void)
{
    TAU_METADATA("Scheme", "explicit");
    for (int i = 0; i < CELLS; i++)
        now[i] = 1 + i % 100;

    TAU_START("time steps");
    for (int step = 0; step < STEPS; step++) {
        diffuse();
        double change = advance();
        TAU_TRIGGER_EVENT("Change in a step", change);
        if (change < 1e-9)
            break;
    }
    TAU_STOP("time steps");

    printf("the middle is at %.2f degrees\n", now[CELLS / 2]);
    return 0;
}
