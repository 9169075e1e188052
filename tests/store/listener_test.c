/* Each test opens a listener of its own, and plays its peers on the same thread. So a listener
 * that waited for a peer would hang. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "dstore/descriptor.h"
#include "dstore/listener.h"
#include "tests/store/unit.h"

#define LISTENER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

enum {
    CROWD = 100,
    LISTENERS_OWN = 2, /* descriptors */
};

static const struct ds_request good = {
    .magic = DS_MAGIC, .format = DS_FORMAT, .operation = DS_ATTACH, .nspace = "job"};
static struct ds_listener listener;
static struct ds_error error;
static unsigned served, descriptors;
static uint32_t last_operation;
static bool peers_are_strangers;

static bool admit(uid_t peer)
{
    return peer == geteuid() && !peers_are_strangers;
}

/* Some are closed by other threads. */
static void await_descriptors(unsigned count)
{
    for (int tries = 0; count_descriptors("") != count; tries++) {
        assert_true(tries < 10000);
        usleep(1000);
    }
}

static int serve(const struct ds_request *request, uid_t peer, struct ds_reply *reply)
{
    served++;
    last_operation = request->operation;
    snprintf(reply->text, sizeof(reply->text), "%s", request->nspace);
    return peer == geteuid() && strcmp(request->nspace, "job") == 0 ? STDERR_FILENO : -1;
}

static int set_up(void **state __attribute__((unused)))
{
    served = 0;
    peers_are_strangers = false;
    descriptors = count_descriptors("");
    return ds_listener_open(&listener, admit, serve, &error) ? 0 : -1;
}

static int tear_down(void **state __attribute__((unused)))
{
    ds_listener_close(&listener);
    await_descriptors(descriptors);
    return 0;
}

static bool has_work(int timeout_ms)
{
    return poll(&(struct pollfd){.fd = listener.poll_fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static void work_until_idle(void)
{
    for (int rounds = 0; has_work(0); rounds++) {
        assert_true(rounds < 10 * CROWD);
        ds_listener_work(&listener);
    }
}

static int connect_peer(void)
{
    struct sockaddr_un address;
    socklen_t length = ds_socket_address(listener.name, &address);
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
    assert_int_equal(connect(peer, (struct sockaddr *)&address, length), 0);
    return peer;
}

/* Ends the connection, and tells whether the reply brought a descriptor. */
static bool exchange(int peer, const void *message, size_t size, struct ds_reply *reply)
{
    int fd;
    assert_true(ds_send(peer, message, size, -1));
    work_until_idle();
    assert_int_equal(ds_receive(peer, reply, sizeof(*reply), 0, &fd), sizeof(*reply));
    bool granted = fd >= 0;
    ds_close(&fd);
    close(peer);
    return granted;
}

static void assert_served(int peer)
{
    struct ds_reply reply;
    assert_true(exchange(peer, &good, sizeof(good), &reply));
    assert_string_equal(reply.text, "job");
}

static void assert_refused(const void *message, size_t size, const char *cause)
{
    struct ds_reply reply;
    assert_false(exchange(connect_peer(), message, size, &reply));
    assert_contains(reply.text, cause);
}

TEST(a_late_request_is_served)
{
    int peer = connect_peer();
    work_until_idle();
    assert_served(peer);
}

TEST(a_late_request_is_not_overtaken_by_the_next)
{
    struct ds_request report = good;
    report.operation = DS_REPORT;
    int first = connect_peer();
    ds_listener_work(&listener);
    assert_true(ds_send(first, &good, sizeof(good), -1));
    int second = connect_peer();
    assert_true(ds_send(second, &report, sizeof(report), -1));
    work_until_idle();
    assert_int_equal(served, 2);
    assert_int_equal(last_operation, DS_REPORT);
    close(first);
    close(second);
}

TEST(nonsense_is_refused_with_a_reason)
{
    static char noise[64 * KIB];
    fill_randomly(noise, sizeof(noise), 1);
    const size_t sizes[] = {1, 12, sizeof(good) - 1, sizeof(good), sizeof(good) + 1, sizeof(noise)};
    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_refused(noise, sizes[i], "malformed");

    struct ds_request requests[] = {good, good, good, good};
    assert_refused(requests, sizeof(good) - 1, "malformed");
    assert_refused(requests, sizeof(good) + 1, "malformed");
    requests[1].operation = 0;
    assert_refused(&requests[1], sizeof(good), "malformed");
    memset(requests[2].nspace, 'x', sizeof(good.nspace));
    assert_refused(&requests[2], sizeof(good), "malformed");
    requests[3].format = 99;
    assert_refused(&requests[3], 12, "the client format 99");

    assert_int_equal(served, 0);
    assert_served(connect_peer());
}

TEST(silent_peers_hold_few_descriptors_and_block_nobody)
{
    int peers[CROWD];
    for (int i = 0; i < CROWD; i++)
        peers[i] = connect_peer();
    assert_served(connect_peer());
    assert_true(count_descriptors("") <= descriptors + CROWD + LISTENERS_OWN + DS_MAX_WAITING);

    for (int i = 0; i < CROWD; i++)
        close(peers[i]);
    work_until_idle();
    assert_int_equal(count_descriptors(""), descriptors + LISTENERS_OWN);
}

TEST(a_flood_is_taken_a_little_at_a_time)
{
    for (int i = 0; i < CROWD; i++) {
        int peer = connect_peer();
        while (ds_send(peer, &good, sizeof(good), -1))
            continue;
        close(peer);
    }
    ds_listener_work(&listener);
    assert_int_equal(served, 1);
    assert_served(connect_peer());
    assert_int_equal(served, CROWD + 1);
    assert_int_equal(count_descriptors(""), descriptors + LISTENERS_OWN);
}

TEST(a_descriptor_from_a_peer_is_not_kept)
{
    int ends[2], peer = connect_peer();
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    ds_send(peer, &good, sizeof(good), ends[1]); /* newer kernels refuse it */
    close(ends[1]);
    work_until_idle();
    assert_int_equal(read(ends[0], &(char){0}, 1), 0);
    close(ends[0]);
    close(peer);
}

TEST(peers_wait_through_a_shortage_of_descriptors)
{
    int peer = connect_peer();
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1, before.rlim_max}), 0);
    for (int attempt = 0; attempt < 3; attempt++) {
        ds_listener_resume(&listener);
        work_until_idle();
        assert_true(listener.paused);
    }
    setrlimit(RLIMIT_NOFILE, &before);

    ds_listener_resume(&listener);
    assert_served(peer);
    assert_served(connect_peer());
}

TEST(one_late_request_is_served_when_descriptors_are_few)
{
    int peers[] = {connect_peer(), connect_peer(), connect_peer()};
    unsigned open_before = count_descriptors("");
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    assert_int_equal(
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){DS_DESCRIPTOR_RESERVE, before.rlim_max}), 0);
    work_until_idle();
    setrlimit(RLIMIT_NOFILE, &before);

    assert_int_equal(count_descriptors(""), open_before + 1);
    assert_served(peers[2]);
    close(peers[0]);
    close(peers[1]);
}

/* Gives a socket whose last close waits for as long as *server stays open. */
static int lingering_socket(int *server)
{
    static char unsent[MIB];
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof(address);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    *server = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(*server, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(*server, 1), 0);
    assert_int_equal(getsockname(*server, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, size), 0);
    while (send(client, unsent, sizeof(unsent), MSG_DONTWAIT) > 0)
        continue;
    struct linger for_an_hour = {true, 3600};
    assert_int_equal(setsockopt(client, SOL_SOCKET, SO_LINGER, &for_an_hour, sizeof(for_an_hour)),
                     0);
    return client;
}

static void send_lingering_socket(int *server)
{
    int peer = connect_peer(), lingering = lingering_socket(server);
    assert_true(ds_send(peer, &good, sizeof(good), lingering));
    close(lingering);
    close(peer);
}

TEST(a_strangers_descriptor_blocks_nobody)
{
    int servers[2];
    /* As before Linux 6.16, which cannot refuse descriptors. */
    setsockopt(listener.socket, SOL_SOCKET, SO_PASSRIGHTS, &(int){1}, sizeof(int));
    alarm(60);
    peers_are_strangers = true;
    send_lingering_socket(&servers[0]);
    work_until_idle();
    peers_are_strangers = false;
    assert_served(connect_peer());

    send_lingering_socket(&servers[1]);
    ds_listener_close(&listener);
    alarm(0);
    close(servers[0]);
    close(servers[1]);
}

static bool ask(const char *name, int timeout_ms, int *fd, struct ucred *server)
{
    struct ds_request request = good;
    struct ds_reply reply;
    return ds_handover_ask(name, &request, timeout_ms, &reply, fd, server, &error);
}

static void *drop_one_then_serve(void *unused)
{
    has_work(-1);
    close(accept(listener.socket, NULL, NULL));
    while (served == 0 && has_work(-1))
        ds_listener_work(&listener);
    return unused;
}

TEST(a_client_that_was_dropped_asks_again)
{
    int fd;
    struct ucred server = {0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, drop_one_then_serve, NULL), 0);
    assert_true(ask(listener.name, 60000, &fd, &server) && fd >= 0);
    pthread_join(thread, NULL);
    close(fd);
    assert_int_equal(server.pid, getpid());
}

static void *turn_one_away(void *unused)
{
    has_work(-1);
    ds_listener_work(&listener);
    return unused;
}

/* The refusal comes before the request in some rounds, and after it in others. */
TEST(a_stranger_is_refused_unread)
{
    peers_are_strangers = true;
    for (int round = 0; round < CROWD; round++) {
        int fd;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, turn_one_away, NULL), 0);
        assert_true(ask(listener.name, 60000, &fd, NULL) && fd < 0);
        pthread_join(thread, NULL);
        await_descriptors(descriptors + LISTENERS_OWN);
    }
    assert_int_equal(served, 0);
}

TEST(a_client_gives_up_on_a_stalled_or_absent_server)
{
    int fd;
    assert_false(ask(listener.name, 20, &fd, NULL));
    assert_contains(error.text, "timed out");
    ds_listener_close(&listener);
    assert_false(ask(listener.name, 60000, &fd, NULL));
    assert_contains(error.text, "refused");
}

int test_listener(void)
{
    const struct CMUnitTest tests[] = {
        LISTENER_TEST(a_late_request_is_served),
        LISTENER_TEST(a_late_request_is_not_overtaken_by_the_next),
        LISTENER_TEST(nonsense_is_refused_with_a_reason),
        LISTENER_TEST(silent_peers_hold_few_descriptors_and_block_nobody),
        LISTENER_TEST(a_flood_is_taken_a_little_at_a_time),
        LISTENER_TEST(a_descriptor_from_a_peer_is_not_kept),
        LISTENER_TEST(peers_wait_through_a_shortage_of_descriptors),
        LISTENER_TEST(one_late_request_is_served_when_descriptors_are_few),
        LISTENER_TEST(a_strangers_descriptor_blocks_nobody),
        LISTENER_TEST(a_stranger_is_refused_unread),
        LISTENER_TEST(a_client_that_was_dropped_asks_again),
        LISTENER_TEST(a_client_gives_up_on_a_stalled_or_absent_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
