/* A planted fault: with this included first, the store's release stores order nothing. */
#include <stdatomic.h>

#define memory_order_release memory_order_relaxed
