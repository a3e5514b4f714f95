#include "profile/symbols/branches.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>

static ZydisDecoder decoder;

/* Zydis takes 400 instructions to decode one, and programs use few kinds. So its answers are kept
 * in a trie of the bytes that instructions begin with. */
enum { NODE_LIMIT = 4096 };
static struct edge {
    uint16_t next;      /* a node, or 0 */
    uint8_t size, flow; /* where a head ends; else 0 */
} trie[NODE_LIMIT][256];
static size_t node_count = 1;

__attribute__((constructor)) static void prepare(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    bool direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return direct ? FLOW_JUMP : FLOW_COMPUTED;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_STOP;
    case ZYDIS_MNEMONIC_NOP:
        return FLOW_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_ON;
    default:
        return direct ? FLOW_CONDITIONAL : FLOW_ON;
    }
}

/* The bytes before the displacement and the immediate. They settle the size and the flow. */
static size_t head_size(const ZydisDecodedInstruction *decoded)
{
    return decoded->raw.disp.size     ? decoded->raw.disp.offset
           : decoded->raw.imm[0].size ? decoded->raw.imm[0].offset
                                      : decoded->length;
}

static void remember(const uint8_t *head, size_t size, struct edge leaf)
{
    struct edge *edge = &trie[0][*head];
    for (size_t i = 1; i < size; i++) {
        if (!edge->next && node_count == NODE_LIMIT)
            return;
        if (!edge->next)
            edge->next = node_count++;
        edge = &trie[edge->next][head[i]];
    }
    *edge = leaf;
}

/* A direct branch ends with its distance from the next instruction. */
static struct instruction completed(struct edge leaf, const uint8_t *code, size_t head_size)
{
    int64_t distance = 0;
    if (leaf.flow == FLOW_JUMP || leaf.flow == FLOW_CONDITIONAL)
        for (size_t i = leaf.size; i-- > head_size;)
            distance = 256 * distance + (i + 1 == leaf.size ? (int8_t)code[i] : code[i]);
    return (struct instruction){leaf.size, leaf.flow, leaf.size + distance};
}

__attribute__((visibility("default"))) struct instruction taut_decode_x86(const uint8_t *code,
                                                                          size_t room)
{
    for (size_t i = 0, node = 0; i < room && (node || !i); i++) {
        struct edge edge = trie[node][code[i]];
        if (edge.size && edge.size <= room)
            return completed(edge, code, i + 1);
        node = edge.next;
    }
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, room, &decoded)))
        return (struct instruction){0};
    struct edge leaf = {.size = decoded.length, .flow = flow_of(&decoded)};
    remember(code, head_size(&decoded), leaf);
    return completed(leaf, code, head_size(&decoded));
}
