#include "tools/report/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static int compare_keys(char *const *a, const char *const *b)
{
    int order = 0;
    for (size_t i = 0; i < KEY_TEXTS && order == 0; i++)
        order = strcmp(a[i] ?: "", b[i] ?: "");
    return order;
}

static struct total *find_total(struct ranking *ranking, const char *const *key)
{
    static const char *const other[KEY_TEXTS] = {"other"};
    for (size_t i = 0; i < ranking->count; i++)
        if (compare_keys(ranking->totals[i].key, key) == 0)
            return &ranking->totals[i];
    if (ranking->count > MAX_TOTALS)
        return &ranking->totals[MAX_TOTALS];
    const char *const *kept = ranking->count < MAX_TOTALS ? key : other;
    struct total *total = &ranking->totals[ranking->count++];
    for (size_t i = 0; i < KEY_TEXTS; i++)
        total->key[i] = kept[i] ? text_format("%s", kept[i]) : NULL;
    return total;
}

void ranking_add(struct ranking *ranking, const char *const key[KEY_TEXTS], uint64_t ranks)
{
    struct total *total = find_total(ranking, key);
    total->records++;
    total->ranks += ranks;
}

static int compare_totals(const void *left, const void *right)
{
    const struct total *a = left, *b = right;
    if (a->ranks != b->ranks)
        return a->ranks > b->ranks ? -1 : 1;
    return compare_keys(a->key, (const char *const *)b->key);
}

void ranking_sort(struct ranking *ranking)
{
    qsort(ranking->totals, ranking->count, sizeof(*ranking->totals), compare_totals);
}
