#include "tools/check/findings.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void findings_add(struct findings *findings, const char *id, const char *cause, const char *cure)
{
    struct finding *items = reallocarray(findings->items, findings->count + 1, sizeof(*items));
    if (!items)
        errx(EXIT_FAILURE, "out of memory");
    items[findings->count++] = (struct finding){id, cause, cure};
    findings->items = items;
}

bool findings_have(const struct findings *findings, const char *id)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].id, id) == 0)
            return true;
    return false;
}
