/* Decodes the data that a fence has collected. Each series of releases frames it in its own way. */
#ifndef ADAPTER_COLLECTED_H
#define ADAPTER_COLLECTED_H

#include "adapter/libpmix.h"

/* Gives a module's store_modex, which calls `store` for each pair and then once with NULLs. */
pmix_gds_base_module_store_modex_fn_t collected_data_decoder(pmix_gds_base_module_store_fn_t store);

#endif
