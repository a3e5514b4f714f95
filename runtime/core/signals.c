#include "runtime/core/signals.h"

#include "record/finalizer.h"
#include "runtime/core/interpose.h"
#include "runtime/core/store.h"

#include <errno.h>
#include <signal.h>

static void on_signal(int number)
{
    int saved_errno = errno;
    if (number == SIGUSR1) {
        taut_dump(PROFILE_PREFIX);
    } else {
        taut_prepare_to_die();
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved_errno;
}

static void install(int number)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

void signals_install(void)
{
    install(SIGUSR1);
    if (!store_is_in_place())
        install(SIGTERM);
}

/* Programs ask whether a signal is free, and chain to the handler that they replace. To them ours
 * looks like the default. */
EXPORT int INTERPOSER(sigaction)(int number, const struct sigaction *restrict action,
                                 struct sigaction *restrict old)
{
    int result = REAL(sigaction)(number, action, old);
    if (result == 0 && old && old->sa_handler == on_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

EXPORT sighandler_t INTERPOSER(signal)(int number, sighandler_t handler)
{
    sighandler_t old = REAL(signal)(number, handler);
    return old == on_signal ? SIG_DFL : old;
}
