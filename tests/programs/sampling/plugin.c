/* Built under several names, to be loaded one after another at one address. */
#include "burn.h"

#ifndef NAME
#define NAME plugin_work
#endif

static APART void NAME(void)
{
    BURN(60); /* line of the plugin */
}

void enter(void)
{
    NAME();
}
