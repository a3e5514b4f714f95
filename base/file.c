#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool read_to_end(int descriptor, size_t limit, text_buffer *contents)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    for (size_t wanted = status.st_size; wanted <= limit; wanted = contents->count) {
        vector_reserve(contents, wanted + 1024);
        char *end = contents->items + contents->count;
        ssize_t got = read(descriptor, end, contents->capacity - contents->count - 1);
        if (got == 0) {
            *end = '\0';
            return true;
        }
        if (got > 0)
            contents->count += got;
        else if (errno != EINTR)
            return false;
    }
    errno = EFBIG;
    return false;
}

bool file_read(const char *path, size_t limit, text_buffer *contents)
{
    contents->count = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool whole = read_to_end(descriptor, limit, contents);
    int saved_errno = errno;
    close(descriptor);
    errno = saved_errno;
    return whole;
}

bool file_write(const char *path, const void *bytes, size_t length)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return false;
    bool written = fwrite(bytes, 1, length, stream) == length;
    return fclose(stream) == 0 && written;
}

static bool is_program(const char *path)
{
    struct stat status;
    return access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *program_find(const char *name, bool (*unfit)(const char *path))
{
    if (strchr(name, '/'))
        return is_program(name) ? string_copy(name) : NULL;
    AUTO_FREE char *folders = string_copy(getenv("PATH") ?: "/bin:/usr/bin");
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        char *path = string_format("%s/%s", *folder ? folder : ".", name);
        if (is_program(path) && !(unfit && unfit(path)))
            return path;
        free(path);
    }
    return NULL;
}

bool directory_create(const char *path)
{
    char parents[PATH_MAX];
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT || !*path || strlen(path) >= sizeof parents)
        return false;
    strcpy(parents, path);
    for (char *slash = strchr(parents + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parents, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* Hidden, so that no reader's pattern matches a half-written file. */
static char *draft_path(const char *path)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *name = basename(path);
    return string_format("%.*s.%.200s.%d-%lx", (int)(name - path), path, name, getpid(),
                         now.tv_nsec);
}

bool output_open(struct output_file *file, const char *path)
{
    struct stat status;
    *file = (struct output_file){.path = string_copy(path)};
    if (equal(path, "-")) {
        file->stream = stdout;
    } else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else {
        file->draft = draft_path(path);
        file->stream = fopen(file->draft, "wxe");
    }
    if (file->stream)
        return true;
    fail("cannot write %s: %m", path);
    output_abandon(file);
    return false;
}

static bool close_stream(struct output_file *file)
{
    FILE *stream = file->stream;
    file->stream = NULL;
    bool whole = !ferror(stream);
    return (stream == stdout ? fflush(stream) : fclose(stream)) == 0 && whole;
}

bool output_commit(struct output_file *file)
{
    bool done = close_stream(file) && (!file->draft || rename(file->draft, file->path) == 0);
    if (done) {
        free(file->draft);
        file->draft = NULL;
    } else {
        fail("cannot write %s: %m", file->path);
    }
    output_abandon(file);
    return done;
}

void output_abandon(struct output_file *file)
{
    if (file->stream)
        close_stream(file);
    if (file->draft)
        unlink(file->draft);
    free(file->draft);
    free(file->path);
    *file = (struct output_file){0};
}
