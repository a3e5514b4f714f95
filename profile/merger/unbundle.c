#include "profile/merger/unbundle.h"

#include "record/bundle.h"

#include <limits.h>

/* What is left of one packet. */
struct cursor {
    const uint32_t *use, *uses_end;
    const char *piece, *end;
};

bool unbundler_at_end(struct unbundler *bundle)
{
    return ungetc(getc(bundle->file), bundle->file) == EOF;
}

static bool place(text_buffer *image, uint64_t *offset, const char *bytes, size_t size)
{
    if (*offset > image->count || size > image->count - *offset)
        return false;
    memcpy(image->items + *offset, bytes, size);
    *offset += size;
    return true;
}

static bool place_piece(const struct unbundler *bundle, struct cursor *at, text_buffer *image)
{
    struct piece piece;
    if ((size_t)(at->end - at->piece) < sizeof piece)
        return false;
    memcpy(&piece, at->piece, sizeof piece);
    at->piece += sizeof piece;
    if (piece.size > at->end - at->piece || piece.strings > at->uses_end - at->use ||
        !place(image, &piece.offset, at->piece, piece.size))
        return false;
    at->piece += piece.size;
    for (; piece.strings--; at->use++) {
        const char *string =
            *at->use < bundle->strings.count ? bundle->strings.items[*at->use] : NULL;
        if (!string || !place(image, &piece.offset, string, strlen(string) + 1))
            return false;
    }
    return true;
}

static bool read_packet(struct unbundler *bundle, struct packet_header *header)
{
    text_buffer *packet = &bundle->packet;
    /* A packet is one MPI message. */
    if (fread(header, sizeof *header, 1, bundle->file) != 1 ||
        (header->uses | header->string_bytes | header->piece_bytes) > INT_MAX)
        return false;
    packet->count = header->uses * sizeof(uint32_t) + header->string_bytes + header->piece_bytes;
    vector_reserve(packet, packet->count + 1);
    packet->items[packet->count] = '\0';
    return fread(packet->items, 1, packet->count, bundle->file) == packet->count;
}

bool unbundler_next(struct unbundler *bundle, text_buffer *image)
{
    struct packet_header header;
    if (!read_packet(bundle, &header))
        return false;
    const uint32_t *uses = (const uint32_t *)bundle->packet.items;
    const char *string = (const char *)(uses + header.uses), *pieces = string + header.string_bytes;
    for (; string < pieces; string += strlen(string) + 1)
        vector_push(&bundle->strings, string_copy(string));
    vector_free(image);
    image->items = allocate(header.image_size, 1);
    image->count = image->capacity = header.image_size;
    struct cursor at = {uses, uses + header.uses, pieces, pieces + header.piece_bytes};
    while (at.piece < at.end) {
        if (!place_piece(bundle, &at, image))
            return false;
    }
    return true;
}

void unbundler_close(struct unbundler *bundle)
{
    if (bundle->file)
        fclose(bundle->file);
    string_vector_free(&bundle->strings);
    vector_free(&bundle->packet);
}
