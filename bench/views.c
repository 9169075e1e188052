#include "bench/views.h"

#include <shmstore.h>
#include <string.h>

static shmstore_handle *handle;

bool views_open(void)
{
    struct query query = query_for_case(CASE_VIEW);
    shmstore_status status = shmstore_open(NULL, query.key, &handle);
    if (status != SHMSTORE_OK && status != SHMSTORE_INACTIVE)
        fail("shmstore_open: %s", shmstore_status_text(status));
    return status == SHMSTORE_OK;
}

void views_close(void)
{
    shmstore_release(handle);
    handle = NULL;
}

static inline const char *view(const struct query *query)
{
    shmstore_bytes bytes;
    shmstore_status status = shmstore_view(handle, query->rank, &bytes);
    if (status != SHMSTORE_OK)
        fail("the view of %s of rank %u: %s", query->key, query->rank,
             shmstore_status_text(status));
    if (bytes.size != run->job.value_size)
        fail_on_value(query);
    return bytes.data;
}

void run_views(const struct query *queries, size_t count)
{
    for (const struct query *query = queries; query < queries + count; query++)
        if (memcmp(view(query), &query->stamp, sizeof(query->stamp)) != 0)
            fail_on_value(query);
}

void check_view(const struct query *query)
{
    if (!value_matches(query->stamp, view(query), run->job.value_size))
        fail_on_value(query);
}
