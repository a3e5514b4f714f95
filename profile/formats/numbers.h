/* Numbers in text formats, the same in any locale. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Readers refuse a timer's values from here up, which leaves room for any sum. */
#define LARGEST_VALUE 1e100

/* Appends what "%.16G" gives, without its noise in the last digit of a value such as 9.001. */
void number_append(text_buffer *text, double value);
/* Appends a space and a number, `count` times. */
void numbers_append(text_buffer *text, const double *values, size_t count);

/* Reads up to `most` numbers with blanks between them, and returns how many there were. *cursor
 * is left at the first other thing. A decimal comma is taken too, since TAU writes in the measured
 * program's locale. */
size_t numbers_parse(const char **cursor, double *values, size_t most);

/* Whether `value` is a whole number of thousandths that a double holds exactly; if so, which. */
static inline bool number_in_thousandths(double value, uint64_t *thousandths)
{
    if (!(value >= 0 && value < 1e12))
        return false;
    *thousandths = (uint64_t)(value * 1000 + 0.5);
    return (double)*thousandths / 1000 == value;
}
