#include <TAU.h>

void plain(void)
{
    TAU_START("by hand");
    TAU_STOP("by hand");
}
