#include "tools/servers.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#include "common/text.h"
#include "dstore/descriptor.h"
#include "dstore/reader.h"

enum {
    ANSWER_MS = 3000,
    GROWTH_ALLOWANCE = 16 << 20,
    ACCEPTS_CONNECTIONS = 1 << 16, /* a flag in /proc/net/unix */
};

enum answer {
    GRANTED,
    NO_MORE,
    FAILED,
};

struct search {
    pid_t server;
    const char *nspace;
    replica_fn visit;
    void *context;
};

static time_t deadline;

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

bool servers_out_of_time(void)
{
    return seconds_now() > deadline;
}

bool replica_report_fault(const struct replica *replica, const char *reason)
{
    char *socket = text_escape(replica->socket, strlen(replica->socket));
    char *why = text_escape(reason, strlen(reason));
    if (replica->server.pid)
        warnx("server %d of user %u: %s", replica->server.pid, replica->server.uid, why);
    else
        warnx("server @%s: %s", socket, why);
    free(socket);
    free(why);
    return false;
}

/* Fills in the rest of a replica that has its `socket` and `after`. */
static enum answer ask(struct replica *replica, unsigned index, struct ds_error *error)
{
    struct ds_request request = {.operation = DS_INSPECT, .replica = index};
    struct ds_reply reply;
    memcpy(request.nspace, replica->after, sizeof(request.nspace));
    if (!ds_handover_ask(replica->socket, &request, ANSWER_MS, &reply, &replica->fd,
                         &replica->server, error))
        return errno == ECONNREFUSED ? NO_MORE : FAILED; /* refused: it has just ended */
    if (replica->fd < 0) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "%s", reply.text);
        return *reply.text ? FAILED : NO_MORE;
    }

    memcpy(replica->nspace, reply.text, sizeof(replica->nspace));
    if (strcmp(replica->nspace, replica->after) <= 0)
        ds_set_error(error, DS_CAUSE_SYSTEM, "its namespaces are out of order");
    else if (ds_segment_map(replica->fd, &replica->segment, error))
        return GRANTED;
    ds_close(&replica->fd);
    return FAILED;
}

void replica_close(struct replica *replica)
{
    ds_segment_unmap(replica->segment);
    ds_close(&replica->fd);
}

bool replica_open_another(const struct replica *earlier, unsigned index, struct replica *replica)
{
    struct ds_error unreported;
    *replica = *earlier;
    if (ask(replica, index, &unreported) != GRANTED)
        return false;
    if (strcmp(replica->nspace, earlier->nspace) == 0 &&
        replica->server.pid == earlier->server.pid && replica->server.uid == earlier->server.uid)
        return true;
    replica_close(replica);
    return false;
}

/* Reading a hole allocates a page. A real segment's data lies in the pages that it has, or gets
 * during the walk. A forged one must not make us fill a huge, empty file. */
struct ds_segment replica_readable(const struct replica *replica)
{
    struct stat file;
    uint64_t allocated = fstat(replica->fd, &file) == 0 ? (uint64_t)file.st_blocks * DEV_BSIZE : 0;
    return (struct ds_segment){replica->segment.header,
                               MIN(replica->segment.size, 2 * allocated + GROWTH_ALLOWANCE)};
}

static bool search_server(const struct search *search, struct replica *replica)
{
    /* A name less its last byte sorts shortly before it. */
    if (search->nspace)
        snprintf(replica->after, MIN(strlen(search->nspace), sizeof(replica->after)), "%s",
                 search->nspace);

    bool ok = true;
    for (int order = -1; order < 0 && !servers_out_of_time();) {
        struct ds_error error;
        enum answer answer = ask(replica, 0, &error);
        bool wanted = !search->server || search->server == replica->server.pid;
        if (answer != GRANTED)
            return answer == NO_MORE || !wanted ? ok : replica_report_fault(replica, error.text);

        order = !wanted ? 1 : search->nspace ? strcmp(replica->nspace, search->nspace) : -1;
        if (wanted && (!search->nspace || order == 0))
            ok &= search->visit(replica, search->context);
        replica_close(replica);
        memcpy(replica->after, replica->nspace, sizeof(replica->after));
    }
    return ok;
}

static bool parse_listening_socket(const char *line, char name[DS_SOCKET_NAME_SIZE])
{
    unsigned flags, type;
    static_assert(DS_SOCKET_NAME_SIZE == 48, "the width below");
    return sscanf(line, "%*s %*s %*s %x %x %*s %*s @%47s", &flags, &type, name) == 3 &&
           (flags & ACCEPTS_CONNECTIONS) && type == SOCK_SEQPACKET &&
           strncmp(name, DS_SOCKET_PREFIX, strlen(DS_SOCKET_PREFIX)) == 0;
}

/* All at once, since our own connections would shift the file's lines under us. */
static char *read_socket_table(void)
{
    char *table = NULL;
    size_t size;
    FILE *file = fopen("/proc/net/unix", "r");
    if (!file || getdelim(&table, &size, '\0', file) < 0)
        err(EXIT_FAILURE, "cannot read /proc/net/unix");
    fclose(file);
    return table;
}

bool servers_search(const struct invocation *invocation, const char *nspace, replica_fn visit,
                    void *context)
{
    const struct search search = {invocation->server, nspace, visit, context};
    char *table = read_socket_table();
    bool ok = true;
    deadline = seconds_now() + invocation->timeout;
    for (char *rest = table; rest && !servers_out_of_time();) {
        struct replica replica = {0};
        if (parse_listening_socket(strsep(&rest, "\n"), replica.socket))
            ok &= search_server(&search, &replica);
    }
    free(table);
    if (!servers_out_of_time())
        return ok;
    warnx("gave up after %u s: some namespaces may be missing", invocation->timeout);
    return false;
}
