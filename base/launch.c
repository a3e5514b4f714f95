#include "base/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static int open_last_job(const char *directory, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.taut-last-job", directory);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0666);
}

struct last_job last_job_read(const char *directory)
{
    struct last_job job;
    int saved_errno = errno;
    int descriptor = open_last_job(directory, O_RDONLY);
    if (descriptor < 0 || read(descriptor, &job, sizeof job) != sizeof job)
        job = (struct last_job){0};
    if (descriptor >= 0)
        close(descriptor);
    errno = saved_errno;
    return job;
}

/* In place, so that no reader finds it empty. A failure shows when the profile is written. */
void last_job_write(const char *directory, struct last_job job)
{
    int saved_errno = errno;
    int descriptor = open_last_job(directory, O_WRONLY | O_CREAT);
    if (descriptor >= 0) {
        (void)!write(descriptor, &job, sizeof job);
        close(descriptor);
    }
    errno = saved_errno;
}
