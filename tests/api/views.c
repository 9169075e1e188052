/* views CASE: one rank of a test of shmstore.h, on two nodes with two ranks each. */
#include <limits.h>
#include <shmstore.h>
#include <stdio.h>
#include <string.h>

#include "tests/api/heap.h"
#include "tests/host/must.h"

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

enum {
    RANKS = 4,
    BIG = 64 << 10,
    OVERWRITES = 40,
};

static pmix_proc_t self;

static void put(pmix_scope_t scope, const char *key, pmix_value_t value)
{
    MUST(PMIx_Put(scope, key, &value));
}

static pmix_value_t text(const char *string)
{
    return (pmix_value_t){PMIX_STRING, .data.string = (char *)string};
}

static void fence(void)
{
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, &(pmix_info_t){PMIX_COLLECT_DATA, .value = {PMIX_BOOL, {true}}}, 1));
}

static void start(void)
{
    MUST(PMIx_Init(&self, NULL, 0));
}

static void finish(void)
{
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    MUST(PMIx_Finalize(NULL, 0));
}

static char byte_of(uint32_t rank, unsigned version, size_t at)
{
    return (char)(rank * 61 + version + at * 7);
}

/* The first fence keeps the new value from those who still expect the old one. */
static void publish(const char *key, unsigned version, size_t size)
{
    static char bytes[BIG];
    for (size_t at = 0; at < size; at++)
        bytes[at] = byte_of(self.rank, version, at);
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    put(PMIX_GLOBAL, key, (pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {bytes, size}});
    fence();
}

static bool holds(shmstore_bytes view, uint32_t rank, unsigned version, size_t size)
{
    if (view.data == NULL || (uintptr_t)view.data % 8 != 0 || view.size != size)
        return false;
    for (size_t at = 0; at < size; at++)
        if (((const char *)view.data)[at] != byte_of(rank, version, at))
            return false;
    return true;
}

static shmstore_handle *open_key(const char *key)
{
    shmstore_handle *handle = NULL;
    EXPECT(shmstore_open(NULL, key, &handle) == SHMSTORE_OK && handle != NULL);
    return handle;
}

static shmstore_status failed_open(const char *nspace, const char *key)
{
    shmstore_handle *handle = (shmstore_handle *)&self;
    shmstore_status status = shmstore_open(nspace, key, &handle);
    EXPECT(handle == NULL);
    return status;
}

static shmstore_status view_once(const char *key, uint32_t rank, const char *expected)
{
    shmstore_handle *handle = open_key(key);
    shmstore_bytes view = {&self, 1};
    shmstore_status status = shmstore_view(handle, rank, &view);
    if (status == SHMSTORE_OK)
        EXPECT(expected && view.size == strlen(expected) + 1 && strcmp(view.data, expected) == 0);
    else
        EXPECT(view.data == NULL);
    shmstore_release(handle);
    return status;
}

static unsigned mapped_segments(void)
{
    char line[8192];
    unsigned count = 0;
    FILE *maps = must_have(fopen("/proc/self/maps", "r"));
    while (fgets(line, sizeof(line), maps))
        count += strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return count;
}

static void test_values(void)
{
    static const size_t sizes[] = {1, 0, 7, 8, 9, 4097};
    start();
    shmstore_handle *early = open_key("bytes"), *named;
    EXPECT(shmstore_open(self.nspace, "bytes", &named) == SHMSTORE_OK);
    shmstore_bytes views[RANKS], view;
    EXPECT(shmstore_view(early, 0, &view) == SHMSTORE_NOT_FOUND);

    for (unsigned version = 0; version < sizeof(sizes) / sizeof(*sizes); version++) {
        publish("bytes", version, sizes[version]);
        EXPECT(shmstore_view_range(early, 0, RANKS, views) == SHMSTORE_OK);
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            EXPECT(holds(views[rank], rank, version, sizes[version]));
            EXPECT(shmstore_view(named, rank, &view) == SHMSTORE_OK);
            EXPECT(view.data == views[rank].data && view.size == views[rank].size);
        }
    }
    shmstore_release(early);
    shmstore_release(named);
    finish();
}

static void test_visibility(void)
{
    start();
    put(PMIX_LOCAL, "local", text("near"));
    put(PMIX_REMOTE, "remote", text("far"));
    put(PMIX_GLOBAL, "global", text("published"));
    fence();
    pmix_proc_t neighbour = self;
    neighbour.rank ^= 1;
    uint32_t stranger = self.rank ^ 2;
    EXPECT(view_once("local", neighbour.rank, "near") == SHMSTORE_OK);
    EXPECT(view_once("local", stranger, NULL) == SHMSTORE_NOT_FOUND);
    EXPECT(view_once("remote", neighbour.rank, NULL) == SHMSTORE_NOT_FOUND);
    EXPECT(view_once("remote", stranger, "far") == SHMSTORE_OK);

    pmix_value_t private = text("private");
    MUST(PMIx_Store_internal(&neighbour, "global", &private));
    put(PMIX_GLOBAL, "global", text("uncommitted"));
    EXPECT(view_once("global", neighbour.rank, "published") == SHMSTORE_OK);
    EXPECT(view_once("global", self.rank, "published") == SHMSTORE_OK);
    finish();
}

static void test_gaps(void)
{
    start();
    if (self.rank == 2)
        put(PMIX_GLOBAL, "mixed", (pmix_value_t){PMIX_UINT32, .data.uint32 = 7});
    else if (self.rank != 1)
        put(PMIX_GLOBAL, "mixed", text(""));
    fence();
    EXPECT(view_once("mixed", 0, "") == SHMSTORE_OK);
    EXPECT(view_once("mixed", 1, NULL) == SHMSTORE_NOT_FOUND);
    EXPECT(view_once("mixed", 2, NULL) == SHMSTORE_NOT_BYTES);
    EXPECT(view_once("mixed", RANKS, NULL) == SHMSTORE_NOT_FOUND);
    EXPECT(view_once("mixed", PMIX_RANK_WILDCARD, NULL) == SHMSTORE_NOT_FOUND);

    shmstore_handle *handle = open_key("mixed");
    shmstore_bytes views[RANKS + 1];
    memset(views, 0xff, sizeof(views));
    EXPECT(shmstore_view_range(handle, 0, RANKS + 1, views) == SHMSTORE_NOT_FOUND);
    for (uint32_t rank = 0; rank <= RANKS; rank++)
        EXPECT((views[rank].data != NULL) == (rank == 0 || rank == 3));
    EXPECT(shmstore_view_range(handle, 2, 3, views) == SHMSTORE_NOT_BYTES);
    EXPECT(shmstore_view_range(handle, 1, 0, views) == SHMSTORE_OK);
    shmstore_release(handle);
    finish();
}

static void test_invalid(void)
{
    char key[PMIX_MAX_KEYLEN + 2] = "";
    shmstore_bytes views[2];
    start();
    EXPECT(shmstore_open(NULL, "key", NULL) == SHMSTORE_INVALID);
    EXPECT(failed_open(NULL, NULL) == SHMSTORE_INVALID);
    EXPECT(failed_open(NULL, "") == SHMSTORE_INVALID);
    memset(key, 'k', PMIX_MAX_KEYLEN + 1);
    EXPECT(failed_open(NULL, key) == SHMSTORE_INVALID);

    shmstore_handle *handle = open_key(key + 1);
    EXPECT(shmstore_view(NULL, 0, views) == SHMSTORE_INVALID);
    EXPECT(shmstore_view(handle, 0, NULL) == SHMSTORE_INVALID);
    EXPECT(shmstore_view_range(NULL, 0, 1, views) == SHMSTORE_INVALID);
    EXPECT(shmstore_view_range(handle, 0, 1, NULL) == SHMSTORE_INVALID);
    EXPECT(shmstore_view_range(handle, UINT32_MAX, 2, views) == SHMSTORE_INVALID);
    shmstore_release(handle);
    shmstore_release(NULL);

    for (int status = SHMSTORE_OK; status <= SHMSTORE_NO_MEMORY; status++)
        for (int other = status + 1; other <= SHMSTORE_NO_MEMORY + 1; other++)
            EXPECT(strcmp(shmstore_status_text(status), shmstore_status_text(other)) != 0);
    finish();
}

static void test_inactive(void)
{
    EXPECT(failed_open(NULL, "key") == SHMSTORE_INACTIVE);
    start();
    EXPECT(failed_open("another", "key") == SHMSTORE_INACTIVE);
    shmstore_release(open_key("key"));
    finish();
    EXPECT(failed_open(NULL, "key") == SHMSTORE_INACTIVE);
}

static void test_not_served(void)
{
    start();
    EXPECT(failed_open(NULL, "key") == SHMSTORE_INACTIVE);
    finish();
}

/* The segment's size is capped below what is published here. */
static void test_given_up(void)
{
    shmstore_bytes old, new;
    start();
    publish("bytes", 0, 100);
    shmstore_handle *handle = open_key("bytes");
    EXPECT(shmstore_view(handle, 3, &old) == SHMSTORE_OK);
    for (char key[] = "a"; *key <= 'h'; ++*key)
        publish(key, *key, BIG);
    publish("bytes", 1, 100);
    EXPECT(shmstore_view(handle, 3, &new) == SHMSTORE_INACTIVE && new.data == NULL);
    EXPECT(holds(old, 3, 0, 100));
    shmstore_release(handle);
    finish();
}

static void test_lifetime(void)
{
    shmstore_bytes views[OVERWRITES][RANKS], late;
    start();
    shmstore_handle *handle = open_key("bytes");
    for (unsigned version = 0; version < OVERWRITES; version++) {
        publish("bytes", version, BIG);
        EXPECT(shmstore_view_range(handle, 0, RANKS, views[version]) == SHMSTORE_OK);
    }
    EXPECT(mapped_segments() > 2); /* so the server has compacted, and more than once */
    finish();

    EXPECT(shmstore_view(handle, 0, &late) == SHMSTORE_INACTIVE);
    for (unsigned version = 0; version < OVERWRITES; version++)
        for (uint32_t rank = 0; rank < RANKS; rank++)
            EXPECT(holds(views[version][rank], rank, version, BIG));
    shmstore_release(handle);
    EXPECT(mapped_segments() == 0);
}

/* Fails each allocation in turn. If the loader's fail, the plugin is not found. */
static shmstore_handle *open_short_of_memory(const char *key)
{
    shmstore_handle *handle = NULL;
    bool reported = false;
    for (unsigned long allowed = 0; handle == NULL; allowed++) {
        heap_limit = heap_calls + allowed;
        shmstore_status status = shmstore_open(NULL, key, &handle);
        heap_limit = ULONG_MAX;
        reported |= status == SHMSTORE_NO_MEMORY;
        EXPECT(allowed < 100 && (status == SHMSTORE_OK) == (handle != NULL));
    }
    EXPECT(reported);
    return handle;
}

static void test_allocation(void)
{
    shmstore_bytes views[RANKS];
    start();
    publish("bytes", 0, 128);
    shmstore_handle *handle = open_short_of_memory("bytes");
    EXPECT(shmstore_view(handle, 0, views) == SHMSTORE_OK);
    heap_calls = 0;
    for (uint32_t i = 0; i < 1000; i++) {
        EXPECT(shmstore_view(handle, i % RANKS, views) == SHMSTORE_OK);
        EXPECT(shmstore_view_range(handle, 0, RANKS, views) == SHMSTORE_OK);
    }
    EXPECT(heap_calls == 0);
    shmstore_release(handle);
    finish();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"values", test_values},
        {"visibility", test_visibility},
        {"gaps", test_gaps},
        {"invalid", test_invalid},
        {"inactive", test_inactive},
        {"not-served", test_not_served},
        {"given-up", test_given_up},
        {"lifetime", test_lifetime},
        {"allocation", test_allocation},
    };
    for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            puts("passed");
            return 0;
        }
    }
    errx(2, "no such case");
}
