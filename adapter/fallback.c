#include "adapter/fallback.h"

#include "common/trust.h"

const struct fallback_cause fallback_causes[FALLBACK_CAUSES] = {
    [DS_CAUSE_SYSTEM] = {"system",
                         "free some memory, or lift the limit or filter behind this error"},
    [DS_CAUSE_DESCRIPTORS] = {"descriptors", "raise ulimit -n"},
    [DS_CAUSE_ADDRESS_SPACE] = {"address_space", "raise the ranks' ulimit -v"},
    [DS_CAUSE_FILE_SIZE] = {"file_size", "raise the server's ulimit -f"},
    [DS_CAUSE_MAX_SIZE] = {"max_size", "raise gds_shmstore_max_size"},
    [FALLBACK_NO_PLUGIN] =
        {"no_plugin",
         "install shmstore where they run, run 'shmstore enable --pmix' for their libpmix, and "
         "let their PMIX_MCA_gds allow it (with gds_shmstore_verbose=1, a rank "
         "that has it gives its reason)"},
    [FALLBACK_PRIVATE_ARRAY] = {"private_array",
                                "have the program store single values, not whole arrays"},
    [FALLBACK_NO_BUILD] =
        {"no_build",
         "build shmstore against the launcher's PMIx, install it, and run 'shmstore enable' again"},
    [FALLBACK_UNTRUSTED] = {"untrusted", CURE_UNTRUSTED_PLUGIN},
};
