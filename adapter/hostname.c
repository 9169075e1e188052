#include "adapter/hostname.h"

#include "src/runtime/pmix_rte.h"

const char *filed_hostname(const char *given, struct hostname *room)
{
    *room->alias = '\0';
#if HASH_SHORTENS_HOSTNAMES
    if (given != NULL && strchr(given, '.') != NULL && strlen(given) < HOSTNAME_SIZE) {
        char **aliases = NULL;
        snprintf(room->name, sizeof(room->name), "%s", given);
        pmix_set_aliases(&aliases, room->name);
        snprintf(room->alias, sizeof(room->alias), "%s", aliases != NULL ? *aliases ?: "" : "");
        PMIX_ARGV_FREE(aliases);
        return room->name;
    }
#endif
    return given;
}
