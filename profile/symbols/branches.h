/* Where a machine instruction may lead. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum flow { FLOW_ON, FLOW_CONDITIONAL, FLOW_JUMP, FLOW_COMPUTED, FLOW_STOP, FLOW_PADDING };

struct instruction {
    unsigned size; /* 0 if it cannot be decoded */
    enum flow flow;
    int64_t distance; /* of a direct branch, from the instruction's start */
};

typedef struct instruction instruction_decoder(const uint8_t *code, size_t room);

/* For an ELF machine; NULL if there is none. */
instruction_decoder *decoder_for(unsigned machine);

/* In lib/taut/libtaut-x86.so, so that Zydis is loaded only when there are samples. */
instruction_decoder taut_decode_x86;
