/* libtaut-disabled.a: everything that a program may call in libtaut, doing nothing. It is what
 * $(TAU_DISABLE) links. The names are taken from libtaut itself when this is built. */
#include <stdint.h>

static uintptr_t nothing(void)
{
    return 0;
}

#define FUNCTION(name) \
    __attribute__((visibility("default"), weak, alias("nothing"))) uintptr_t name(void);
#include "disabled-functions.def"
