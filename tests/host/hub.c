/* Starts the servers, relays their messages, and decides when and how the launch ends. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/launch.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

enum {
    EXIT_DEADLINE = 124
};

struct node {
    pid_t server; /* also the process group of its ranks */
    int link;     /* -1 once the server has gone */
    bool idle;
    struct bytes outbox; /* the hub never waits to send: the node may be waiting to send too */
};

struct collective {
    struct collective *next;
    uint64_t signature;
    uint64_t arrived;
    void *requests[MAX_NODES];
    struct bytes data;
};

static const struct options *options;
static struct node nodes[MAX_NODES];
static struct collective *collectives;
static unsigned spawns;
static bool server_failed;
static volatile sig_atomic_t exit_code, killed;

static void kill_everything(void)
{
    killed = true;
    for (uint32_t node = 0; node < options->nodes; node++)
        kill(-nodes[node].server, SIGKILL);
}

static void on_signal(int number)
{
    if (exit_code == 0)
        exit_code = number == SIGALRM ? EXIT_DEADLINE : 128 + number;
    kill_everything();
}

static void record_exit(int code)
{
    if (exit_code == 0)
        exit_code = code;
    if (code != 0 && !options->keep_going)
        kill_everything();
}

static void post(uint32_t node, const struct message *message, const void *payload)
{
    bytes_append(&nodes[node].outbox, message, sizeof *message);
    bytes_append(&nodes[node].outbox, payload, message->size);
}

static void broadcast(const struct message *message, const void *payload)
{
    for (uint32_t node = 0; node < options->nodes; node++) {
        nodes[node].idle = false;
        post(node, message, payload);
    }
}

static void flush_outbox(struct node *node)
{
    struct bytes *outbox = &node->outbox;
    ssize_t sent = send(node->link, outbox->data, outbox->size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0 && outbox->data) {
        outbox->size -= sent;
        memmove(outbox->data, outbox->data + sent, outbox->size);
    }
}

static void answer_collective(const struct collective *collective)
{
    for (uint32_t node = 0; node < options->nodes; node++) {
        struct message reply = {.type = MESSAGE_REPLY,
                                .request = collective->requests[node],
                                .size = collective->data.size};
        if (reply.request)
            post(node, &reply, collective->data.data);
    }
}

static void join_collective(const struct message *part, const char *payload)
{
    struct collective **place = &collectives;
    while (*place && ((*place)->signature != part->signature || (*place)->requests[part->from]))
        place = &(*place)->next;
    if (!*place)
        *place = must_have(calloc(1, sizeof **place));

    struct collective *collective = *place;
    collective->signature = part->signature;
    collective->arrived |= UINT64_C(1) << part->from;
    collective->requests[part->from] = part->request;
    bytes_append(&collective->data, payload, part->size);
    if (collective->arrived != part->nodes)
        return;

    answer_collective(collective);
    *place = collective->next;
    free(collective->data.data);
    free(collective);
}

static void route(const struct message *message, const char *payload)
{
    switch (message->type) {
    case MESSAGE_COLLECTIVE:
        join_collective(message, payload);
        break;
    case MESSAGE_SPAWN:
        spawns++;
        broadcast(message, payload);
        break;
    case MESSAGE_IDLE:
        nodes[message->from].idle = message->spawns == spawns;
        break;
    case MESSAGE_FAILURE:
        record_exit(message->status);
        break;
    default:
        post(message->to, message, payload);
    }
}

static void reap_server(uint32_t node)
{
    int status;
    char who[32];
    close(nodes[node].link);
    nodes[node].link = -1;
    if (waitpid(nodes[node].server, &status, 0) < 0 || killed)
        return;
    snprintf(who, sizeof who, "the server of " NODE_NAME, node);
    server_failed |= status != 0;
    record_exit(exit_code_of(status, who));
}

static void receive_from(uint32_t node)
{
    struct message message;
    char *payload;
    if (!link_receive(nodes[node].link, &message, &payload)) {
        reap_server(node);
        return;
    }
    route(&message, payload);
    free(payload);
}

/* False once every server has gone. */
static bool relay(void)
{
    struct pollfd links[MAX_NODES];
    bool any_alive = false, all_idle = true;
    for (uint32_t node = 0; node < options->nodes; node++) {
        any_alive |= nodes[node].link >= 0;
        all_idle &= nodes[node].link < 0 || nodes[node].idle;
    }
    if (!any_alive)
        return false;
    if (all_idle)
        broadcast(&(struct message){.type = MESSAGE_QUIT}, NULL);

    for (uint32_t node = 0; node < options->nodes; node++)
        links[node] = (struct pollfd){.fd = nodes[node].link,
                                      .events = POLLIN | (nodes[node].outbox.size ? POLLOUT : 0)};
    if (poll(links, options->nodes, -1) < 0 && errno != EINTR)
        err(1, "poll");
    for (uint32_t node = 0; node < options->nodes; node++) {
        if (links[node].revents & POLLOUT)
            flush_outbox(&nodes[node]);
        if (links[node].revents & ~POLLOUT)
            receive_from(node);
    }
    return true;
}

static void start_server(uint32_t node)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        err(1, "socketpair");
    pid_t pid = fork();
    if (pid < 0)
        err(1, "fork");
    setpgid(pid, pid); /* in both processes, whichever runs first */
    nodes[node] = (struct node){.server = pid, .link = ends[0]};
    if (pid == 0) {
        for (uint32_t other = 0; other <= node; other++)
            close(nodes[other].link);
        exit(node_run(options, node, ends[1]));
    }
    close(ends[1]);
}

/* The ranks of a dead server become the hub's children. */
static void reap_orphans(void)
{
    for (int status; wait(&status) > 0;)
        if (server_failed && !killed)
            record_exit(exit_code_of(status, "a rank without a server"));
}

int hub_run(const struct options *launch_options)
{
    options = launch_options;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (uint32_t node = 0; node < options->nodes; node++)
        start_server(node);
    signal(SIGALRM, on_signal);
    signal(SIGHUP, on_signal);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    alarm(options->deadline);

    while (relay())
        continue;
    reap_orphans();
    if (alarm(0) == 0)
        warnx("the deadline of %u s has passed", options->deadline);
    return exit_code;
}
