#include "tests/arm/guarded.h"

enum {
    INSTRUCTION_SIZE = 4
};

const char *who_answers(void)
{
    return "library";
}

static void do_nothing(void)
{
}

void (*behind_landing_pad(void))(void)
{
    return (void (*)(void))((char *)do_nothing + INSTRUCTION_SIZE);
}
