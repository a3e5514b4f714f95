#include "profile/formats/utf8.h"

/* By the number of bytes that follow the first. */
static const uint32_t least_character[] = {0, 0x80, 0x800, 0x10000};
static const uint8_t lead_bits[] = {0x00, 0xC0, 0xE0, 0xF0};

uint32_t utf8_take(const char **text)
{
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (*bytes < 0x80)
        return *bytes;
    size_t more = (*bytes >= lead_bits[1]) + (*bytes >= lead_bits[2]) + (*bytes >= lead_bits[3]);
    uint32_t character = *bytes - lead_bits[more];
    for (size_t i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    if (!more || character < least_character[more] || character > 0x10FFFF)
        return REPLACEMENT_CHARACTER;
    *text += more;
    return character;
}

void utf8_append(text_buffer *text, uint32_t character)
{
    size_t more = COUNT_OF(least_character) - 1;
    while (character < least_character[more])
        more--;
    uint8_t bytes[4] = {lead_bits[more] | character >> 6 * more};
    for (size_t i = 1; i <= more; i++)
        bytes[i] = 0x80 | (character >> 6 * (more - i) & 0x3F);
    text_append_bytes(text, bytes, more + 1);
}

char *utf8_repaired(const char *text)
{
    text_buffer repaired = {0};
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~')
            text++;
        text_append_bytes(&repaired, plain, text - plain);
        if (!*text)
            break;
        uint32_t character = utf8_take(&text);
        bool refused = character < ' ' ? !strchr("\t\n\r", (int)character)
                                       : is_surrogate(character) || (character | 1) == 0xFFFF;
        utf8_append(&repaired, refused ? REPLACEMENT_CHARACTER : character);
    }
    return text_take(&repaired);
}
