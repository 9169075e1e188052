/* A library so small that its symbol table shares a page with its code. */
#ifndef TESTS_ARM_GUARDED_H
#define TESTS_ARM_GUARDED_H

#pragma GCC visibility push(default)
const char *who_answers(void);

/* A function that works when it is entered behind its landing pad, unless BTI guards its page. */
void (*behind_landing_pad(void))(void);
#pragma GCC visibility pop

#endif
