/* Tries out a libpmix that we have not seen. No size shows that a function has moved in hash's
 * module or has gained an argument, and a wrong call may crash. So a copy of the process makes each
 * kind of call that a rank will make, and fetches back what it has stored. */
#ifndef ADAPTER_RANK_TRIAL_H
#define ADAPTER_RANK_TRIAL_H

#include <stdbool.h>

/* For the thread of PMIx_Init, before libpmix starts its stores. */
bool passes_trial(void);

#endif
