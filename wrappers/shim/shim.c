/* Preloaded into a compiler: opening a rewritten file to read it gives the copy. fopen() does not
 * come this way, so the lines that GCC quotes in its messages are the original's. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "wrappers/shim/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static int substitute(int original, int flags)
{
    const char *folder = getenv(SHIM_FOLDER_VARIABLE);
    char path[PATH_MAX];
    struct stat status;
    if (!folder || fstat(original, &status) || !shim_link_path(path, folder, &status))
        return original;
    int copy = openat(AT_FDCWD, path, flags & ~O_NOFOLLOW);
    if (copy < 0)
        return original;
    close(original);
    snprintf(path, sizeof path, "%s/" SHIM_MARK, folder);
    mkdir(path, 0700);
    return copy;
}

EXPORTED int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    int descriptor = openat(AT_FDCWD, path, flags, mode), saved_errno = errno;
    if (descriptor >= 0 && (flags & (O_ACCMODE | O_CREAT)) == O_RDONLY)
        descriptor = substitute(descriptor, flags);
    errno = saved_errno;
    return descriptor;
}

EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));
