#include "runtime/core/interpose.h"

#include <errno.h>

void *interposed_function(const char *name)
{
    int saved_errno = errno;
    void *function = dlsym(RTLD_NEXT, name);
    errno = saved_errno;
    return function;
}
