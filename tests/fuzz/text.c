#include "profile/formats/text.h"
#include "tests/fuzz/reader.h"

static bool read_as_only_thread(struct profile *profile, const char *path)
{
    struct text_reader *reader = text_reader_new();
    profile_add_metric(profile, "TIME");
    bool whole =
        text_read(reader, path, profile, profile_add_thread(profile, (struct thread_id){0}), 0);
    text_reader_free(reader);
    return whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(read_as_only_thread, data, size);
}
