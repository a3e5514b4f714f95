/* Reads the records of a bundle back, one at a time. */
#pragma once

#include "base/text.h"

#include <stdio.h>

/* Set `file`, and zero the rest. */
struct unbundler {
    FILE *file;
    string_vector strings;
    text_buffer packet;
};

bool unbundler_at_end(struct unbundler *bundle);
/* Replaces `image` with the next record's bytes. False if the bundle is cut or damaged. */
bool unbundler_next(struct unbundler *bundle, text_buffer *image);
void unbundler_close(struct unbundler *bundle);
