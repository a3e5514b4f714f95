#include "profile/symbols/branches.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>

static ZydisDecoder decoder;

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

__attribute__((visibility("default"))) struct instruction taut_decode_x86(const uint8_t *code,
                                                                          size_t room)
{
    ZydisDecodedInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, room, &decoded)))
        return (struct instruction){0};
    return (struct instruction){decoded.length, flow_of(&decoded),
                                decoded.length + decoded.raw.imm[0].value.s};
}
