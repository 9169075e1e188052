/* Values that own nothing, written in place. */
#ifndef TESTS_HOST_LITERALS_H
#define TESTS_HOST_LITERALS_H

#include "tests/host/info_of.h"

#define NUMBER(number) ((pmix_value_t){PMIX_UINT32, .data.uint32 = (number)})
#define TEXT(text) ((pmix_value_t){PMIX_STRING, .data.string = (char *)(text)})
#define FLAG ((pmix_value_t){PMIX_BOOL, .data.flag = true})

#endif
