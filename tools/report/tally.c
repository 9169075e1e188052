#include "tools/report/tally.h"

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

static struct total *find_total(struct tally *tally, const char *const *key)
{
    static const char *const other[KEY_TEXTS] = {"other"};
    for (size_t i = 0; i < tally->count; i++)
        if (compare_keys(tally->totals[i].key, key) == 0)
            return &tally->totals[i];
    if (tally->count > MAX_TOTALS)
        return &tally->totals[MAX_TOTALS];
    const char *const *kept = tally->count < MAX_TOTALS ? key : other;
    struct total *total = &tally->totals[tally->count++];
    for (size_t i = 0; i < KEY_TEXTS; i++)
        total->key[i] = kept[i] ? text_format("%s", kept[i]) : NULL;
    return total;
}

void tally_add(struct tally *tally, const char *const key[KEY_TEXTS], uint64_t ranks)
{
    struct total *total = find_total(tally, key);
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

void tally_sort(struct tally *tally)
{
    qsort(tally->totals, tally->count, sizeof(*tally->totals), compare_totals);
}
