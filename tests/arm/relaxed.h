/* Takes all ordering out of the code, to show that ordering.bats would notice. */
#include <stdatomic.h>

#define memory_order_acquire memory_order_relaxed
#define memory_order_release memory_order_relaxed

#undef atomic_load
#undef atomic_exchange
#define atomic_load(object) atomic_load_explicit(object, memory_order_relaxed)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, memory_order_relaxed)
