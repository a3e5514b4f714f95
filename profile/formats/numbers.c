#include "profile/formats/numbers.h"

#include <locale.h>

/* A double holds every number of this many digits exactly. */
enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 400 };

static locale_t plain_locale(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_ALL_MASK, "C", NULL);
    return locale;
}

static void append_thousandths(text_buffer *text, uint64_t thousandths)
{
    char digits[24];
    char *end = digits + sizeof digits;
    char *start = end;
    for (int place = -3; place <= 0 || thousandths; place++, thousandths /= 10) {
        if (place == 0)
            *--start = '.';
        *--start = (char)('0' + thousandths % 10);
    }
    while (end[-1] == '0')
        end--;
    text_append_bytes(text, start, end - start - (end[-1] == '.'));
}

void number_append(text_buffer *text, double value)
{
    uint64_t thousandths;
    if (number_in_thousandths(value, &thousandths)) {
        append_thousandths(text, thousandths);
        return;
    }
    locale_t programs = uselocale(plain_locale());
    char digits[32];
    strfromd(digits, sizeof digits, "%.16G", value);
    uselocale(programs);
    text_append(text, digits);
}

void numbers_append(text_buffer *text, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_append(text, " ");
        number_append(text, values[i]);
    }
}

static bool ends_number(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || !c;
}

static const char *parse_any(const char *start, double *value)
{
    char token[LONGEST_NUMBER];
    size_t length = 0;
    for (; !ends_number(start[length]); length++) {
        if (length + 1 == sizeof token)
            return NULL;
        token[length] = start[length] == ',' ? '.' : start[length];
    }
    token[length] = '\0';
    char *end;
    *value = strtod_l(token, &end, plain_locale());
    return length && !*end && !strpbrk(token, "xX") ? start + length : NULL;
}

static const char *add_digits(const char *next, uint64_t *digits)
{
    for (unsigned digit; (digit = (unsigned char)*next - '0') < 10; next++)
        *digits = *digits * 10 + digit;
    return next;
}

/* Most numbers are a few plain digits, for which one exact division gives what strtod would. */
static const char *parse_number(const char *start, double *value)
{
    static const double powers[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *point = add_digits(start, &digits);
    const char *end = *point == '.' ? add_digits(point + 1, &digits) : point;
    size_t decimals = end == point ? 0 : end - point - 1;
    if (point == start || point - start + decimals > EXACT_DIGITS || !ends_number(*end))
        return *start == 'G' ? NULL : parse_any(start, value); /* as in GROUP= */
    *value = decimals ? (double)(int64_t)digits / powers[decimals] : (double)(int64_t)digits;
    return end;
}

size_t numbers_parse(const char **cursor, double *values, size_t most)
{
    const char *next = *cursor;
    for (size_t count = 0;; count++) {
        while (*next == ' ' || *next == '\t' || *next == '\r')
            next++;
        *cursor = next;
        if (count == most || !(next = parse_number(next, &values[count])))
            return count;
    }
}
