/* publish COMMAND: the ranks publish values of many kinds. Rank 0 then runs the shell command,
 * whose status it keeps, and all show that the job is none the worse for it. */
#include <string.h>
#include <sys/wait.h>

#include "tests/host/must.h"

static void put(const char *key, pmix_value_t value)
{
    MUST(PMIx_Put(PMIX_GLOBAL, key, &value));
}

static void put_array(const char *key, pmix_data_type_t type, void *items, size_t count)
{
    put(key,
        (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &(pmix_data_array_t){type, count, items}});
}

static void put_samples(void)
{
    static char long_text[20000];
    memset(long_text, 'x', sizeof(long_text) - 1);
    put("long", (pmix_value_t){PMIX_STRING, .data.string = long_text});
    put("bytes", (pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {"\0\1\xff", 3}});
    put("negative", (pmix_value_t){PMIX_INT16, .data.int16 = -2});
    put("huge", (pmix_value_t){PMIX_UINT64, .data.uint64 = UINT64_MAX});
    put("flag", (pmix_value_t){PMIX_BOOL, .data.flag = true});
    put("real", (pmix_value_t){PMIX_DOUBLE, .data.dval = 1.5});
    put("time", (pmix_value_t){PMIX_TIMEVAL, .data.tv = {12345, 0}});
    put("proc", (pmix_value_t){PMIX_PROC, .data.proc = &(pmix_proc_t){"other\033", 7}});
    put("größe", (pmix_value_t){PMIX_STRING, .data.string = "007 日本"});
    put("a\033[2J\n\"", (pmix_value_t){PMIX_STRING, .data.string = "\033]0;\a\xff\xc2\x9b\\"});
    put_array("numbers", PMIX_UINT16, (uint16_t[]){1, 2, 3}, 3);
    put_array("infos", PMIX_INFO,
              &(pmix_info_t){"inner", .value = {PMIX_STRING, .data.string = "\tb"}}, 1);
}

static void publish_round(pmix_proc_t self, uint32_t round)
{
    put("round", (pmix_value_t){PMIX_UINT32, .data.uint32 = 100 * round + self.rank});
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, &(pmix_info_t){PMIX_COLLECT_DATA, .value = {PMIX_BOOL, {true}}}, 1));

    pmix_value_t *value;
    self.rank ^= 1;
    MUST(PMIx_Get(&self, "round", NULL, 0, &value));
    if (value->data.uint32 != 100 * round + self.rank)
        errx(1, "round %u: got %u", round, value->data.uint32);
    PMIX_VALUE_RELEASE(value);
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
}

int main(int argc, char **argv)
{
    pmix_proc_t self;
    if (argc != 2)
        errx(2, "usage: publish COMMAND");
    MUST(PMIx_Init(&self, NULL, 0));
    put_samples();
    publish_round(self, 1);
    publish_round(self, 2);
    int status = self.rank == 0 ? system(argv[1]) : 0;
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    publish_round(self, 3);
    MUST(PMIx_Finalize(NULL, 0));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
