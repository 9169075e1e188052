/* spoilt_fence FIRST SECOND [DAMAGE[=N]]: the server of node 0 in a job of three nodes, and its two
 * ranks. It makes up the other nodes' data for two collecting fences, and answers a direct modex
 * with the values of the second. FIRST and SECOND list the parts of each fence's data:
 *
 *   o  this node's own    a, b  node 1's and node 2's    e  an empty one    j  junk
 *
 * DAMAGE is done to the second fence:
 *
 *   cut=N      only the first N bytes arrive
 *   short=N    node 1 sends only the first N bytes of its ranks' data, in a whole part
 *   torn=N     so does node 1's first rank of its own data
 *   raise=N    the Nth count, length or flag in the parts a and b is two too high
 *   lower=N    it is two too low
 *   kind=N     every part but the own has this kind, or before PMIx 6 these flags
 *
 * Without N, it tries each that fits, with a new server. $PADDING adds so many bytes to each value
 * of bytes, and an overwrite of those makes a large segment move.
 *
 * A line of output has N, the status of each rank's second fence, and a letter for what rank 0 then
 * reads of each value of the other nodes: n for new, O for old, - for none and W for wrong. It ends
 * in "segment" if that rank still maps one, and in "asked" if there was a direct modex. If a
 * process fails, N is followed by "crashed" instead. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/job.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

enum {
    RANKS = 6,
    RANKS_PER_NODE = 2,
    KEYS = 3,
    LAST_ROUND = 2,
    NAMES_RANKS = PMIX_VERSION_MAJOR >= 6,
    DOES_NOT_FIT = 77, /* the exit status if N is beyond the data */
};

static const char *const keys[KEYS] = {"text", "bytes", "number"};

/* Shared by the server and the ranks, through a file. */
static struct result {
    pmix_status_t statuses[RANKS_PER_NODE];
    char values[(RANKS - RANKS_PER_NODE) * KEYS + 1];
    bool has_segment, has_asked;
} * result;

static char *const *layouts;
static const char *damage = "";
static size_t place, padding;
static unsigned round_now;
static bool damage_fits;
static size_t framing_bytes; /* that have been written in this round */

struct bytes {
    uint8_t *data;
    size_t size;
};

static bool is_damage(const char *name)
{
    return round_now == LAST_ROUND && strcmp(damage, name) == 0;
}

static void add(struct bytes *out, const void *data, size_t size)
{
    out->data = must_have(realloc(out->data, out->size + size + 1));
    if (size != 0)
        memcpy(out->data + out->size, data, size);
    out->size += size;
}

static void add_number(struct bytes *out, size_t number)
{
    for (; number >= 0x80; number >>= 7)
        add(out, &(uint8_t){number | 0x80}, 1);
    add(out, &(uint8_t){number}, 1);
}

static void add_framing(struct bytes *out, size_t number)
{
    size_t start = out->size;
    add_number(out, number);
    if (framing_bytes == place && (is_damage("raise") || is_damage("lower"))) {
        out->data[start] += is_damage("raise") ? 2 : -2;
        damage_fits = true;
    }
    framing_bytes++;
}

/* Counts and the lengths of strings are signed, with the sign in the lowest bit. */
static void add_count(struct bytes *out, size_t count)
{
    add_framing(out, 2 * count);
}

static void add_string(struct bytes *out, const char *text)
{
    add_count(out, strlen(text) + 1);
    add(out, text, strlen(text) + 1);
}

static void add_flags(struct bytes *out, uint8_t flags)
{
    add_count(out, 1);
    add_framing(out, flags);
}

static void add_part(struct bytes *out, struct bytes part)
{
    add_count(out, 1);
    add_framing(out, part.size);
    add(out, part.data, part.size);
    free(part.data);
}

static void cut_if(const char *name, struct bytes *bytes)
{
    if (is_damage(name) && place < bytes->size) {
        bytes->size = place;
        damage_fits = true;
    }
}

static unsigned number_of(pmix_rank_t rank, unsigned round)
{
    return 10 * rank + round;
}

/* The caller frees it. */
static char *text_of(pmix_rank_t rank, unsigned round, size_t width)
{
    char *text;
    if (asprintf(&text, "%*u", (int)width, number_of(rank, round)) < 0)
        err(1, "asprintf");
    return text;
}

static void add_value(struct bytes *out, pmix_rank_t rank, unsigned round, unsigned key)
{
    char *text = text_of(rank, round, key == 1 ? padding : 0);
    if (key == 0) {
        add_number(out, PMIX_STRING);
        add_string(out, text);
    } else if (key == 1) {
        add_number(out, PMIX_BYTE_OBJECT);
        add_framing(out, strlen(text));
        add(out, text, strlen(text));
    } else {
        add_number(out, PMIX_UINT32);
        add_number(out, number_of(rank, round));
    }
    free(text);
}

static void add_pairs(struct bytes *out, pmix_rank_t rank, unsigned round, bool numbers_keys)
{
    for (unsigned key = 0; key < KEYS; key++) {
        add_count(out, 1);
        if (numbers_keys) {
            add_number(out, key);
            add_count(out, 1);
        } else {
            add_string(out, keys[key]);
        }
        add_value(out, rank, round, key);
    }
}

static struct bytes rank_data(pmix_rank_t rank, bool numbers_keys)
{
    struct bytes data = {0};
    add_count(&data, 1);
    if (NAMES_RANKS)
        add_string(&data, "job");
    add_number(&data, rank);
    add_pairs(&data, rank, round_now, numbers_keys);
    if (rank == RANKS_PER_NODE)
        cut_if("torn", &data);
    return data;
}

/* Node 2 numbers its keys, where the release can. */
static struct bytes node_data(unsigned node)
{
    struct bytes data = {0}, wrapped = {0};
    bool numbers_keys = !NAMES_RANKS && node == 2;
    size_t kind = numbers_keys ? 3 : 1;
    if (is_damage("kind")) {
        kind = place;
        numbers_keys = !NAMES_RANKS && kind & 2;
        damage_fits = kind < 8;
    }
    add_flags(&data, kind);
    if (numbers_keys) {
        add_count(&data, 1);
        add_framing(&data, KEYS);
        add_count(&data, KEYS);
        for (unsigned key = 0; key < KEYS; key++)
            add_string(&data, keys[key]);
    }
    for (unsigned i = 0; i < RANKS_PER_NODE; i++)
        add_part(&data, rank_data(node * RANKS_PER_NODE + i, numbers_keys));
    if (node == 1)
        cut_if("short", &data);
    if (!NAMES_RANKS)
        return data;
    add_flags(&wrapped, false); /* not compressed */
    add_part(&wrapped, data);
    return wrapped;
}

static pmix_status_t on_fence(const pmix_proc_t procs[], size_t proc_count,
                              const pmix_info_t info[], size_t info_count, char *own, size_t size,
                              pmix_modex_cbfunc_t done, void *context)
{
    static const uint8_t empty[] = {2, 0}, junk[] = {2, 4, 6, 2, 4, 6};
    struct bytes all = {0};
    (void)procs, (void)proc_count, (void)info, (void)info_count;
    round_now++;
    framing_bytes = 0;
    for (const char *part = layouts[round_now - 1]; *part != '\0'; part++) {
        if (*part == 'o')
            add(&all, own, size);
        else if (*part == 'e')
            add(&all, empty, sizeof(empty));
        else if (*part == 'j')
            add(&all, junk, sizeof(junk));
        else
            add_part(&all, node_data(*part == 'a' ? 1 : 2));
    }
    free(own);
    cut_if("cut", &all);
    done(PMIX_SUCCESS, (char *)all.data, all.size, context, free, all.data);
    return PMIX_SUCCESS;
}

static pmix_status_t on_direct_modex(const pmix_proc_t *proc, const pmix_info_t info[],
                                     size_t info_count, pmix_modex_cbfunc_t done, void *context)
{
    struct bytes pairs = {0};
    (void)info, (void)info_count;
    damage = "";
    result->has_asked = true;
    add_pairs(&pairs, proc->rank, LAST_ROUND, false);
    done(PMIX_SUCCESS, (char *)pairs.data, pairs.size, context, free, pairs.data);
    return PMIX_SUCCESS;
}

static bool is_value(const pmix_value_t *value, pmix_rank_t rank, unsigned round, unsigned key)
{
    char *text = text_of(rank, round, key == 1 ? padding : 0);
    bool same;
    if (key == 0)
        same = value->type == PMIX_STRING && strcmp(value->data.string ?: "", text) == 0;
    else if (key == 1)
        same = value->type == PMIX_BYTE_OBJECT && value->data.bo.size == strlen(text) &&
               memcmp(value->data.bo.bytes, text, strlen(text)) == 0;
    else
        same = value->type == PMIX_UINT32 && value->data.uint32 == number_of(rank, round);
    free(text);
    return same;
}

static char read_value(pmix_rank_t rank, unsigned key)
{
    pmix_value_t *value;
    if (PMIx_Get(&(pmix_proc_t){"job", rank}, keys[key], NULL, 0, &value) != PMIX_SUCCESS)
        return '-';
    char letter = 'W';
    if (is_value(value, rank, LAST_ROUND, key))
        letter = 'n';
    else if (is_value(value, rank, LAST_ROUND - 1, key))
        letter = 'O';
    PMIX_VALUE_RELEASE(value);
    return letter;
}

static bool maps_segment(void)
{
    FILE *maps = must_have(fopen("/proc/self/maps", "re"));
    bool found = false;
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL;)
        found |= strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return found;
}

/* It reads nothing before the second fence, since hash would keep its first copy. */
static int be_rank(void)
{
    const pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    pmix_proc_t self;
    MUST(PMIx_Init(&self, NULL, 0));
    MUST(PMIx_Put(PMIX_GLOBAL, "own", &(pmix_value_t){.type = PMIX_UINT32}));
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, &collect, 1));
    result->statuses[self.rank] = PMIx_Fence(NULL, 0, &collect, 1);
    if (self.rank == 0) {
        for (unsigned i = 0; i < sizeof(result->values) - 1; i++)
            result->values[i] = read_value(RANKS_PER_NODE + i / KEYS, i % KEYS);
        result->has_segment = maps_segment();
    }
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}

static int be_server(char *program)
{
    const struct job job = {.nspace = "job",
                            .size = RANKS,
                            .ranks_per_node = RANKS_PER_NODE,
                            .apps = 1,
                            .uid = getuid(),
                            .gid = getgid()};
    char folder[] = "server.XXXXXX";
    pid_t ranks[RANKS_PER_NODE];
    server_start(0, must_have(realpath(must_have(mkdtemp(folder)), NULL)),
                 &(pmix_server_module_t){.fence_nb = on_fence, .direct_modex = on_direct_modex});
    job_register(&job, 0);
    for (unsigned i = 0; i < RANKS_PER_NODE; i++)
        ranks[i] = job_start_rank(&job, i, (char *[]){program, "--rank", NULL});
    int failure = 0;
    for (unsigned i = 0; i < RANKS_PER_NODE; i++) {
        int status = -1;
        waitpid(ranks[i], &status, 0);
        failure |= exit_code_of(status, "a rank");
    }
    MUST(PMIx_server_finalize());
    if (failure != 0)
        return 1;
    return damage_fits ? 0 : DOES_NOT_FIT;
}

/* PMIx 5 and 6 tell only one rank of a failure, whichever came first. So that one is listed first.
 */
static void print_result(void)
{
    unsigned first = result->statuses[0] == PMIX_SUCCESS;
    printf("%zu %d,%d %s%s%s\n", place, result->statuses[first], result->statuses[!first],
           result->values, result->has_segment ? " segment" : "",
           result->has_asked ? " asked" : "");
}

/* Returns false if the damage does not fit. */
static bool run_job(char *program)
{
    int status = -1;
    *result = (struct result){0};
    pid_t server = fork();
    if (server == 0)
        exit(be_server(program));
    waitpid(server, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == DOES_NOT_FIT)
        return false;
    if (exit_code_of(status, "the server") == 0)
        print_result();
    else
        printf("%zu crashed\n", place);
    fflush(stdout);
    return true;
}

static void map_result(void)
{
    FILE *file = must_have(fopen("result", "a+e"));
    if (ftruncate(fileno(file), sizeof(*result)) != 0)
        err(1, "result");
    result = mmap(NULL, sizeof(*result), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    if (result == MAP_FAILED)
        err(1, "result");
    fclose(file);
}

int main(int argc, char **argv)
{
    bool is_rank = argc == 2 && strcmp(argv[1], "--rank") == 0;
    if (!is_rank && argc != 3 && argc != 4)
        errx(2, "usage: spoilt_fence FIRST SECOND [DAMAGE[=N]]");
    padding = strtoul(getenv("PADDING") ?: "0", NULL, 10);
    map_result();
    if (is_rank)
        return be_rank();

    layouts = argv + 1;
    damage_fits = argc == 3;
    char *number = argv[3];
    if (argc == 4)
        damage = strsep(&number, "=");
    if (argc == 4 && number == NULL) {
        while (run_job(argv[0]))
            place++;
        return place == 0;
    }
    if (number != NULL)
        place = strtoul(number, NULL, 10);
    if (!run_job(argv[0]))
        errx(2, "%s=%zu does not fit the data", damage, place);
    return 0;
}
