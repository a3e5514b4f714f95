#include "profile/formats/zipped.h"

#include "base/progress.h"
#include "profile/formats/label.h"

#include <sys/stat.h>

/* Real profiles inflate 5 to 50 times; deflate can reach 1,000. */
enum { FREE_INFLATION = 16 << 20, MOST_INFLATION = 200, BUFFER = 64 << 10 };

bool zipped_open(struct zipped_file *file, const char *path)
{
    struct stat status;
    *file = (struct zipped_file){.path = path};
    if (stat(path, &status) || !(file->stream = gzopen(path, "re")))
        return fail_at(path, 0, "%m");
    file->size = status.st_size;
    gzbuffer(file->stream, BUFFER);
    return true;
}

static size_t refuse(struct zipped_file *file, const char *why)
{
    file->failed = true;
    return fail_at(file->path, 0, "%s", why);
}

size_t zipped_read(struct zipped_file *file, void *bytes, size_t size)
{
    if (file->failed)
        return 0;
    int got = gzread(file->stream, bytes, size);
    int error = Z_OK;
    if (got != (int)size)
        gzerror(file->stream, &error);
    if (error == Z_BUF_ERROR)
        return refuse(file, "the file is cut short");
    if (error != Z_OK || got < 0)
        return refuse(file, error == Z_ERRNO ? "cannot read it" : "its gzip stream is damaged");
    bool milestone = (file->position + got) / BUFFER != file->position / BUFFER;
    file->position += got;
    if (!milestone || file->position < LARGE_FILE)
        return got;
    uint64_t consumed = gzoffset(file->stream);
    if (file->position > FREE_INFLATION + MOST_INFLATION * consumed)
        return refuse(file, "it inflates to over 200 times its size, which is the limit; if you "
                            "trust it, unzip it with zcat and read the result");
    progress_show("reading", consumed, file->size + 1);
    return got;
}

void zipped_close(struct zipped_file *file)
{
    gzclose(file->stream);
}
