#include "tools/servers.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#include "dstore/descriptor.h"
#include "dstore/reader.h"
#include "tools/text.h"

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
    sighting_fn visit;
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

bool sighting_complain(const struct sighting *sighting, const char *reason)
{
    char *socket = text_escape(sighting->socket, strlen(sighting->socket));
    char *why = text_escape(reason, strlen(reason));
    if (sighting->server.pid)
        warnx("server %d of user %u: %s", sighting->server.pid, sighting->server.uid, why);
    else
        warnx("server @%s: %s", socket, why);
    free(socket);
    free(why);
    return false;
}

/* Fills in the rest of a sighting that has its `socket` and `after`. */
static enum answer ask(struct sighting *sighting, unsigned copy, struct ds_error *error)
{
    struct ds_request request = {.operation = DS_INSPECT, .copy = copy};
    struct ds_reply reply;
    memcpy(request.nspace, sighting->after, sizeof(request.nspace));
    if (!ds_handover_ask(sighting->socket, &request, ANSWER_MS, &reply, &sighting->fd,
                         &sighting->server, error))
        return errno == ECONNREFUSED ? NO_MORE : FAILED; /* refused: it has just ended */
    if (sighting->fd < 0) {
        ds_set_error(error, "%s", reply.text);
        return *reply.text ? FAILED : NO_MORE;
    }

    memcpy(sighting->nspace, reply.text, sizeof(sighting->nspace));
    if (strcmp(sighting->nspace, sighting->after) <= 0)
        ds_set_error(error, "its namespaces are out of order");
    else if (ds_segment_map(sighting->fd, &sighting->segment, error))
        return GRANTED;
    ds_close(&sighting->fd);
    return FAILED;
}

void sighting_close(struct sighting *sighting)
{
    ds_segment_unmap(sighting->segment);
    ds_close(&sighting->fd);
}

bool sighting_open_copy(const struct sighting *earlier, unsigned copy, struct sighting *sighting)
{
    struct ds_error unreported;
    *sighting = *earlier;
    if (ask(sighting, copy, &unreported) != GRANTED)
        return false;
    if (strcmp(sighting->nspace, earlier->nspace) == 0 &&
        sighting->server.pid == earlier->server.pid && sighting->server.uid == earlier->server.uid)
        return true;
    sighting_close(sighting);
    return false;
}

/* Reading a hole allocates a page. A real segment's data lies in the pages that it has, or gets
 * during the walk. A forged one must not make us fill a huge, empty file. */
struct ds_segment sighting_readable(const struct sighting *sighting)
{
    struct stat file;
    uint64_t allocated = fstat(sighting->fd, &file) == 0 ? (uint64_t)file.st_blocks * DEV_BSIZE : 0;
    return (struct ds_segment){sighting->segment.header,
                               MIN(sighting->segment.size, 2 * allocated + GROWTH_ALLOWANCE)};
}

static bool search_server(const struct search *search, struct sighting *sighting)
{
    /* A name less its last byte sorts shortly before it. */
    if (search->nspace)
        snprintf(sighting->after, MIN(strlen(search->nspace), sizeof(sighting->after)), "%s",
                 search->nspace);

    bool ok = true;
    for (int order = -1; order < 0 && !servers_out_of_time();) {
        struct ds_error error;
        enum answer answer = ask(sighting, 0, &error);
        bool wanted = !search->server || search->server == sighting->server.pid;
        if (answer != GRANTED)
            return answer == NO_MORE || !wanted ? ok : sighting_complain(sighting, error.text);

        order = !wanted ? 1 : search->nspace ? strcmp(sighting->nspace, search->nspace) : -1;
        if (wanted && (!search->nspace || order == 0))
            ok &= search->visit(sighting, search->context);
        sighting_close(sighting);
        memcpy(sighting->after, sighting->nspace, sizeof(sighting->after));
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

bool servers_search(const struct invocation *invocation, const char *nspace, sighting_fn visit,
                    void *context)
{
    const struct search search = {invocation->server, nspace, visit, context};
    char *table = read_socket_table();
    bool ok = true;
    deadline = seconds_now() + invocation->timeout;
    for (char *rest = table; rest && !servers_out_of_time();) {
        struct sighting sighting = {0};
        if (parse_listening_socket(strsep(&rest, "\n"), sighting.socket))
            ok &= search_server(&search, &sighting);
    }
    free(table);
    if (!servers_out_of_time())
        return ok;
    warnx("gave up after %u s: some namespaces may be missing", invocation->timeout);
    return false;
}
