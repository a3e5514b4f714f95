#include "runtime/adapters/mpi/bundler.h"

#include <stddef.h>

static uint32_t number_of(struct bundler *bundler, const char *string, size_t length)
{
    size_t known = bundler->strings.strings.count;
    uint32_t number = string_table_intern(&bundler->strings, string, length);
    if (number == known)
        text_append_bytes(&bundler->new_strings, bundler->strings.strings.items[number],
                          length + 1);
    return number;
}

static void seal(struct bundler *bundler, const char *pieces, size_t piece_bytes, size_t image_size)
{
    struct packet_header header = {bundler->uses.count, bundler->new_strings.count, piece_bytes,
                                   image_size};
    bundler->packet.count = 0;
    text_append_bytes(&bundler->packet, &header, sizeof header);
    if (header.uses)
        text_append_bytes(&bundler->packet, bundler->uses.items, header.uses * sizeof(uint32_t));
    if (header.string_bytes)
        text_append_bytes(&bundler->packet, bundler->new_strings.items, header.string_bytes);
    text_append_bytes(&bundler->packet, pieces, piece_bytes);
    bundler->uses.count = bundler->new_strings.count = bundler->pieces.count = 0;
}

/* How much of a block comes before its strings. */
static size_t fixed_size(const struct block *block)
{
    switch (__atomic_load_n(&block->kind, __ATOMIC_ACQUIRE)) {
    case BLOCK_REGION:
        return offsetof(struct region_block, text);
    case BLOCK_MODULE:
        return offsetof(struct module_block, path);
    case BLOCK_METADATA:
        return offsetof(struct metadata_block, text);
    case BLOCK_SELECTION:
        return offsetof(struct selection_block, text);
    case BLOCK_EVENT_NAME:
        return offsetof(struct event_name_block, name);
    default:
        return block->size;
    }
}

static void add_piece(struct bundler *bundler, uint64_t offset, const char *bytes, size_t fixed,
                      size_t size)
{
    while (size && !bytes[size - 1])
        size--;
    struct piece piece = {offset, size < fixed ? size : fixed, 0};
    for (size_t at = fixed, length; at < size; at += length + 1, piece.strings++) {
        length = strnlen(bytes + at, size - at);
        vector_push(&bundler->uses, number_of(bundler, bytes + at, length));
    }
    text_append_bytes(&bundler->pieces, &piece, sizeof piece);
    text_append_bytes(&bundler->pieces, bytes, piece.size);
}

void bundler_pack(struct bundler *bundler, const struct record_header *record)
{
    uint64_t offset = 0;
    add_piece(bundler, 0, (const char *)record, sizeof *record, sizeof *record);
    for (const struct record_chunk *chunk = record->chunks;
         chunk < record->chunks + record->chunk_count; offset += chunk++->size) {
        for (size_t at = offset ? 0 : sizeof *record; at + sizeof(struct block) <= chunk->size;) {
            const struct block *block = (const struct block *)(chunk->address + at);
            if (!block->size)
                break;
            size_t size = block->kind == BLOCK_UNUSED ? sizeof *block : block->size;
            add_piece(bundler, offset + at, (const char *)block, fixed_size(block), size);
            at += block->size;
        }
    }
    seal(bundler, bundler->pieces.items, bundler->pieces.count, offset);
}

void bundler_relay(struct bundler *bundler, const char *packet, renumbering *numbers)
{
    const struct packet_header *header = (const struct packet_header *)packet;
    const uint32_t *uses = (const uint32_t *)(header + 1);
    const char *string = (const char *)(uses + header->uses);
    const char *pieces = string + header->string_bytes;
    for (; string < pieces; string += strlen(string) + 1)
        vector_push(numbers, number_of(bundler, string, strlen(string)));
    for (size_t i = 0; i < header->uses; i++)
        vector_push(&bundler->uses, numbers->items[uses[i]]);
    seal(bundler, pieces, header->piece_bytes, header->image_size);
}

void bundler_free(struct bundler *bundler)
{
    string_table_free(&bundler->strings);
    vector_free(&bundler->uses);
    vector_free(&bundler->new_strings);
    vector_free(&bundler->pieces);
    vector_free(&bundler->packet);
}
