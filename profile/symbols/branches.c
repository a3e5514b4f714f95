#include "profile/symbols/branches.h"

#include "base/home.h"

#include <elf.h>
#include <string.h>

/* The signed field of `bits` bits from bit `lowest` up, which counts instructions. */
static int64_t distance_in(uint32_t word, int lowest, int bits)
{
    int64_t field = word >> lowest & ((1U << bits) - 1);
    return 4 * (field >> (bits - 1) ? field - (INT64_C(1) << bits) : field);
}

static struct instruction decode_aarch64(const uint8_t *code, size_t room)
{
    uint32_t word;
    if (room < sizeof word)
        return (struct instruction){0};
    memcpy(&word, code, sizeof word);
    if (word >> 26 == 0x05) /* b */
        return (struct instruction){4, FLOW_JUMP, distance_in(word, 0, 26)};
    if (word >> 24 == 0x54 || (word >> 25 & 0x3f) == 0x1a) /* b.cond, cbz, cbnz */
        return (struct instruction){4, FLOW_CONDITIONAL, distance_in(word, 5, 19)};
    if ((word >> 25 & 0x3f) == 0x1b) /* tbz, tbnz */
        return (struct instruction){4, FLOW_CONDITIONAL, distance_in(word, 5, 14)};
    enum flow flow = word >> 16 == 0xd61f                          ? FLOW_COMPUTED /* br */
                     : word >> 16 == 0xd65f || word >> 21 == 0x6a1 ? FLOW_STOP     /* ret, brk */
                     : word == 0xd503201f                          ? FLOW_PADDING
                                                                   : FLOW_ON;
    return (struct instruction){4, flow, 0};
}

instruction_decoder *decoder_for(unsigned machine)
{
    if (machine == EM_X86_64)
        return home_symbol("lib/taut/libtaut-x86.so", "taut_decode_x86");
    return machine == EM_AARCH64 ? decode_aarch64 : NULL;
}
