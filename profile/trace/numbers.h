/* Reading LEB128 numbers from bytes that may be anything. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct number_reader {
    const uint8_t *at, *end;
    bool failed; /* stays set; whatever failed read as 0 */
};

static inline uint64_t read_number(struct number_reader *reader)
{
    uint64_t number = 0;
    const uint8_t *at = reader->at;
    for (unsigned shift = 0; at < reader->end && shift < 64; shift += 7) {
        uint8_t byte = *at++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            reader->at = at;
            return number;
        }
    }
    reader->failed = true;
    return 0;
}
