#include "adapter/hostname.h"

#include <stdio.h>

void pmix_set_aliases(char ***aliases, char *hostname);
#pragma weak pmix_set_aliases

const char *filed_hostname(const char *given, struct hostname *room)
{
    *room->alias = '\0';
    if (!HASH_SHORTENS_HOSTNAMES || pmix_set_aliases == NULL || given == NULL ||
        strchr(given, '.') == NULL || strlen(given) >= HOSTNAME_SIZE)
        return given;
    char **aliases = NULL;
    snprintf(room->name, sizeof(room->name), "%s", given);
    pmix_set_aliases(&aliases, room->name);
    snprintf(room->alias, sizeof(room->alias), "%s", aliases != NULL ? *aliases ?: "" : "");
    for (char **alias = aliases; alias != NULL && *alias != NULL; alias++)
        free(*alias);
    free(aliases);
    return room->name;
}
