/* Built under two names. Its constructor waits for a thread while the loader's lock is held. */
#include "scenario.h"

#include <setjmp.h>

#ifdef RED
void red(void)
{
    sink = 1;
}
#else
void tan_(void)
{
    sink = 2;
}
#endif

static void *set_up(void *unused)
{
    jmp_buf buffer;
    if (!setjmp(buffer))
        longjmp(buffer, 1);
    return unused;
}

__attribute__((constructor)) static void loaded(void)
{
    join_thread(start_thread(set_up, NULL));
}
