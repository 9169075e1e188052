/* all-keys FOLDER HOST,...: a rank that asks for every key of its job, in every way that selects a
 * rank, node, app or session. The keys are the lines of FOLDER/keys, and all that a get of a NULL
 * key lists. It writes FOLDER/RANK for compare-keys: its host and pid, and then a line for each
 * answer other than "not found". Tabs separate the kind of get, its subject, the key and the
 * answer.
 */
#include <limits.h>
#include <pmix_version.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/host/must.h"
#include "tests/host/store_name.h"
#include "tests/mpi/report.h"

enum {
    MAX_SUBJECTS = 64,
    MAX_KEYS = 2048,
    /* One more than the largest rig has, so that a node and an app that do not exist are asked. */
    NODE_IDS = 5,
    APP_NUMBERS = 3,
};

/* Whom a get is about. */
struct subject {
    char name[HOST_NAME_MAX + 16];
    pmix_rank_t rank;
    pmix_info_t selectors[2];
    size_t selector_count;
};

struct key {
    char *name;
    bool found;
};

static pmix_proc_t self;
static FILE *answers;
static struct subject subjects[MAX_SUBJECTS];
static struct key keys[MAX_KEYS];
static size_t subject_count, key_count;

static void add_key(const char *name)
{
    for (size_t i = 0; i < key_count; i++)
        if (strcmp(keys[i].name, name) == 0)
            return;
    if (key_count == MAX_KEYS)
        errx(1, "too many keys");
    keys[key_count++].name = must_have(strdup(name));
}

static void add_selector(struct subject *subject, const char *key, const void *value,
                         pmix_data_type_t type)
{
    MUST(PMIx_Info_load(&subject->selectors[subject->selector_count++], key, value, type));
}

__attribute__((format(printf, 3, 4))) static struct subject *
add_subject(pmix_rank_t rank, const char *realm, const char *format, ...)
{
    if (subject_count == MAX_SUBJECTS)
        errx(1, "too many subjects");
    struct subject *subject = &subjects[subject_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject->name, sizeof subject->name, format, arguments);
    va_end(arguments);
    subject->rank = rank;
    if (realm)
        add_selector(subject, realm, &(bool){true}, PMIX_BOOL);
    return subject;
}

static void add_subjects(uint32_t size, char *hosts)
{
    const pmix_rank_t job = PMIX_RANK_WILDCARD;
    add_subject(job, NULL, "job");
    add_subject(job, PMIX_JOB_INFO, "own job");
    add_subject(job, PMIX_NODE_INFO, "own node");
    add_subject(job, PMIX_APP_INFO, "own app");
    add_subject(job, PMIX_SESSION_INFO, "own session");
    for (pmix_rank_t rank = 0; rank < size; rank++) {
        add_subject(rank, NULL, "rank %u", rank);
        add_subject(rank, PMIX_NODE_INFO, "node of rank %u", rank);
        add_subject(rank, PMIX_APP_INFO, "app of rank %u", rank);
    }
    for (const char *host; (host = strsep(&hosts, ","));)
        add_selector(add_subject(job, PMIX_NODE_INFO, "node named %s", host), PMIX_HOSTNAME, host,
                     PMIX_STRING);
    for (uint32_t id = 0; id < NODE_IDS; id++)
        add_selector(add_subject(job, PMIX_NODE_INFO, "node %u", id), PMIX_NODEID, &id,
                     PMIX_UINT32);
    for (uint32_t app = 0; app < APP_NUMBERS; app++)
        add_selector(add_subject(job, PMIX_APP_INFO, "app %u", app), PMIX_APPNUM, &app,
                     PMIX_UINT32);
}

static pmix_status_t get(const struct subject *subject, const char *key, const char *reach,
                         pmix_value_t **value)
{
    pmix_proc_t proc = self;
    pmix_info_t directives[3] = {0};
    proc.rank = subject->rank;
    memcpy(directives, subject->selectors, sizeof subject->selectors);
    MUST(PMIx_Info_load(&directives[subject->selector_count], reach, &(bool){true}, PMIX_BOOL));
    return PMIx_Get(&proc, key, directives, subject->selector_count + 1, value);
}

static void write_bytes(FILE *file, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fprintf(file, bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\x%02hhx", bytes[i]);
}

static void write_value(FILE *file, const pmix_value_t *value)
{
    fprintf(file, "%s ", PMIx_Data_type_string(value->type));
    if (value->type == PMIX_BYTE_OBJECT || value->type == PMIX_REGEX) {
        write_bytes(file, value->data.bo.bytes, value->data.bo.size);
    } else if (value->type == PMIX_STRING && value->data.string) {
        write_bytes(file, value->data.string, strlen(value->data.string));
    } else {
        char *text = NULL;
        MUST(PMIx_Data_print(&text, "", (void *)value, PMIX_VALUE));
        write_bytes(file, text, strlen(text));
        free(text);
    }
}

/* An array's first value says whose keys it holds. */
static char *question_for_array(const char *question, const char *key, const pmix_info_t *first)
{
    char *text;
    size_t size;
    FILE *file = must_have(open_memstream(&text, &size));
    fputs(question, file);
    if (key) {
        fprintf(file, ", in %s of ", key);
        write_value(file, &first->value);
    }
    fclose(file);
    return text;
}

/* An array of keys becomes a line for each, since their order means nothing. */
/* NOLINTNEXTLINE(misc-no-recursion): arrays nest */
static void write_answer(const char *question, const char *key, const pmix_value_t *value)
{
    const pmix_data_array_t *array = value->type == PMIX_DATA_ARRAY ? value->data.darray : NULL;
    if (!array || array->type != PMIX_INFO || array->size == 0) {
        fprintf(answers, "%s\t%s\t", question, key ?: "");
        write_value(answers, value);
        fputc('\n', answers);
        return;
    }
    const pmix_info_t *entries = array->array;
    char *inner = question_for_array(question, key, entries);
    for (size_t i = 0; i < array->size; i++) {
        add_key(entries[i].key);
        write_answer(inner, entries[i].key, &entries[i].value);
    }
    free(inner);
}

static void write_error(const char *question, const char *key, pmix_status_t status)
{
    if (status != PMIX_ERR_NOT_FOUND)
        fprintf(answers, "%s\t%s\terror %s\n", question, key ?: "", PMIx_Error_string(status));
}

static bool ask(const char *kind, const struct subject *subject, const char *key, const char *reach)
{
    char question[sizeof subject->name + 16];
    pmix_value_t *value = NULL;
    snprintf(question, sizeof question, "%s\t%s", kind, subject->name);
    pmix_status_t status = get(subject, key, reach, &value);
    if (status != PMIX_SUCCESS) {
        write_error(question, key, status);
        return false;
    }
    write_answer(question, key, must_have(value));
    PMIX_VALUE_RELEASE(value);
    return true;
}

static void resolve_peers(const char *host)
{
    char question[HOST_NAME_MAX + 32];
    pmix_proc_t *peers = NULL;
    size_t count = 0;
    snprintf(question, sizeof question, "resolve\tnode named %s", host);
    pmix_status_t status = PMIx_Resolve_peers(host, self.nspace, &peers, &count);
    if (status != PMIX_SUCCESS) {
        write_error(question, PMIX_LOCAL_PEERS, status);
        return;
    }
    fprintf(answers, "%s\t%s\tranks ", question, PMIX_LOCAL_PEERS);
    for (size_t i = 0; i < count; i++)
        fprintf(answers, "%s%u", i ? "," : "", peers[i].rank);
    fputc('\n', answers);
    free(peers);
}

/* Only the job's own nodes: for any other, PMIx 4.2 waits for an answer that Slurm never gives. */
static void resolve_nodes(void)
{
    char *nodes = NULL;
    MUST(PMIx_Resolve_nodes(self.nspace, &nodes));
    fprintf(answers, "resolve\tjob\t%s\tnodes %s\n", PMIX_NODE_LIST, nodes ?: "");
    for (char *rest = nodes, *host; (host = strsep(&rest, ","));)
        resolve_peers(host);
    free(nodes);
}

/* On any store, PMIx 5 and 6 crash on a NULL key with a directive that selects a realm. */
static bool can_list(const struct subject *subject)
{
    return subject->selector_count == 0 || PMIX_VERSION_MAJOR < 5 || PMIX_VERSION_MAJOR > 6;
}

/* The gets that may reach the server come last, because its replies change what hash holds. Each
 * is a round trip, so they leave out the keys that nothing has. */
static void ask_everything(void)
{
    const struct subject *end = subjects + subject_count;
    for (const struct subject *subject = subjects; subject < end; subject++)
        if (can_list(subject))
            ask("list", subject, NULL, PMIX_OPTIONAL);
    for (const struct subject *subject = subjects; subject < end; subject++)
        for (struct key *key = keys; key < keys + key_count; key++)
            key->found |= ask("optional", subject, key->name, PMIX_OPTIONAL);
    resolve_nodes();
    for (const struct subject *subject = subjects; subject < end; subject++)
        for (const struct key *key = keys; key < keys + key_count; key++)
            if (key->found)
                ask("immediate", subject, key->name, PMIX_IMMEDIATE);
}

static uint32_t job_size(void)
{
    pmix_value_t *value;
    MUST(get(&(struct subject){.rank = PMIX_RANK_WILDCARD}, PMIX_JOB_SIZE, PMIX_OPTIONAL, &value));
    uint32_t size = value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return size;
}

static void read_keys(void)
{
    FILE *file = must_have(fopen("keys", "re"));
    for (char name[512]; fscanf(file, "%511s", name) == 1;)
        add_key(name);
    fclose(file);
}

static void begin_answers(void)
{
    char name[16], host[HOST_NAME_MAX + 1];
    if (gethostname(host, sizeof host) != 0)
        err(1, "gethostname");
    snprintf(name, sizeof name, "%u", self.rank);
    answers = must_have(fopen(name, "we"));
    fprintf(answers, "%s\t%d\n", getenv("SLURMD_NODENAME") ?: host, getpid());
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: all-keys FOLDER HOST,...");
    if (chdir(argv[1]) != 0)
        err(1, "%s", argv[1]);
    MUST(PMIx_Init(&self, NULL, 0));
    uint32_t size = job_size();
    add_subjects(size, argv[2]);
    read_keys();
    begin_answers();
    ask_everything();
    if (fclose(answers) != 0)
        err(1, "writing the answers");
    report(store_name(), (int)self.rank, (int)size);
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}
