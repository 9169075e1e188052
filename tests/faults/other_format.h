/* With this included first, the store has a segment format that no release has. */
#include "dstore/format.h"

#undef DS_FORMAT
#define DS_FORMAT 99
