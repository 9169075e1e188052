/* No strtod or ctype here: this runs inside other people's programs, under their locale. */
#include "common/size_text.h"

#include <string.h>

static const char digits[] = "0123456789";

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool take_one_of(const char **text, const char *choices)
{
    bool found = **text && strchr(choices, **text);
    *text += found;
    return found;
}

/* Returns the unit's size in bytes, or 0 if `text` is not a unit. */
static uint64_t parse_unit(const char *text)
{
    static const char *const prefixes[] = {"Kk", "Mm", "Gg", "Tt"};
    uint64_t unit = 1;

    text = skip_spaces(text);
    for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes) && unit == 1; i++)
        if (take_one_of(&text, prefixes[i]))
            unit <<= 10 * (i + 1);
    if (unit > 1)
        take_one_of(&text, "Ii");
    take_one_of(&text, "Bb");
    return *skip_spaces(text) ? 0 : unit;
}

/* Going from the last digit to the first keeps the result exact, however many there are. */
static uint64_t scale_fraction(const char *fraction, size_t length, uint64_t unit)
{
    uint64_t bytes = 0;
    while (length-- > 0)
        bytes = (bytes + (fraction[length] - '0') * unit) / 10;
    return bytes;
}

bool parse_size(const char *text, uint64_t *size)
{
    const char *whole = skip_spaces(text);
    size_t whole_length = strspn(whole, digits);
    const char *fraction = whole + whole_length;
    bool has_point = take_one_of(&fraction, ".");
    size_t fraction_length = strspn(fraction, digits);
    uint64_t unit = parse_unit(fraction + fraction_length);
    if (whole_length + fraction_length == 0 || unit == 0 || (has_point && unit == 1))
        return false;

    uint64_t bytes = 0;
    for (size_t i = 0; i < whole_length; i++)
        if (__builtin_mul_overflow(bytes, 10, &bytes) ||
            __builtin_add_overflow(bytes, (whole[i] - '0') * unit, &bytes))
            return false;
    /* `bytes` is a multiple of the unit, a power of two, so a part of one more cannot overflow. */
    *size = bytes + scale_fraction(fraction, fraction_length, unit);
    return true;
}
