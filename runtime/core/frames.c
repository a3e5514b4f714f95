/* The memory of a stack of frames. */
#include "runtime/core/mapping.h"
#include "runtime/core/store.h"
#include "runtime/core/thread.h"

#include <sys/mman.h>

enum { FIRST_FRAME_BYTES = 4096, MOST_FRAME_BYTES = 1 << 30 };

static size_t frame_bytes(const struct frame_stack *frames)
{
    return frames->highest + 2 * sizeof(struct frame);
}

bool frames_create(struct frame_stack *frames)
{
    *frames = (struct frame_stack){.base = pages_allocate(FIRST_FRAME_BYTES),
                                   .highest = FIRST_FRAME_BYTES - 2 * sizeof(struct frame)};
    return frames->base;
}

bool frames_grow(struct frame_stack *frames)
{
    struct own_work work; /* a handler's longjmp must not find the frames half moved */
    taut_own_work_begin(&work);
    size_t size = frame_bytes(frames);
    char *base =
        size < MOST_FRAME_BYTES ? mremap(frames->base, size, 2 * size, MREMAP_MAYMOVE) : MAP_FAILED;
    if (base == MAP_FAILED) {
        store_exhausted();
    } else {
        frames->base = base;
        frames->highest += size;
    }
    taut_own_work_end(&work);
    return base != MAP_FAILED;
}

void frames_free(struct frame_stack *frames)
{
    pages_free(frames->base, frame_bytes(frames));
    frames->base = NULL;
}
