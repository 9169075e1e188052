/* A peer on the hand-over socket of the server that started it.
 *
 * peer attach NSPACE             asks for that job's mailbox, as its rank 0 and as a stranger
 * peer inspect                   lists the jobs whose segments it is given
 * peer silent|flood|nonsense COMMAND...   behaves so on 500 connections while COMMAND runs */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dstore/descriptor.h"
#include "dstore/handover.h"
#include "dstore/reader.h"

enum {
    CONNECTIONS = 500
};

static const char *name;

static int ask(struct ds_request *request, struct ds_reply *reply)
{
    struct ds_error error;
    int fd;
    if (!ds_handover_ask(name, request, 30000, reply, &fd, NULL, &error))
        errx(1, "%s", error.text);
    return fd;
}

static int attach(const char *nspace)
{
    struct ds_request request = {.operation = DS_ATTACH};
    struct ds_reply reply;
    snprintf(request.nspace, sizeof(request.nspace), "%s", nspace);
    printf("attach %s: %s", nspace, ask(&request, &reply) >= 0 ? "granted" : "refused");
    request.operation = DS_ATTACH_OTHER;
    printf(" %s\n", ask(&request, &reply) >= 0 ? "granted" : "refused");
    return 0;
}

static int inspect(void)
{
    struct ds_request request = {.operation = DS_INSPECT};
    struct ds_reply reply;
    for (int fd; (fd = ask(&request, &reply)) >= 0; close(fd)) {
        struct ds_segment segment;
        struct ds_error error;
        if (!ds_segment_map(fd, &segment, &error))
            errx(1, "%s", error.text);
        printf("inspect %s\n", reply.text);
        memcpy(request.nspace, reply.text, sizeof(request.nspace));
    }
    return 0;
}

static int misbehave_once(const char *manner, unsigned number)
{
    struct sockaddr_un address;
    socklen_t length = ds_socket_address(name, &address);
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connect(peer, (struct sockaddr *)&address, length) != 0)
        err(1, "connect");

    struct ds_request request = {.magic = DS_MAGIC, .format = DS_FORMAT, .operation = DS_INSPECT};
    if (strcmp(manner, "nonsense") == 0) {
        memset((char *)&request + number % 32, (int)number, sizeof(request) - 32);
        ds_send(peer, &request, number % 2 ? sizeof(request) : number % sizeof(request), -1);
    }
    for (int i = 0; strcmp(manner, "flood") == 0 && i < 10; i++)
        ds_send(peer, &request, sizeof(request), -1);
    return peer;
}

static int misbehave(const char *manner, char **command)
{
    int peers[CONNECTIONS], status = -1;
    for (unsigned i = 0; i < CONNECTIONS; i++)
        peers[i] = misbehave_once(manner, i);
    printf("%s on %d connections\n", manner, CONNECTIONS);
    fflush(stdout);

    pid_t child = fork();
    if (child == 0) {
        execvp(command[0], command);
        err(127, "%s", command[0]);
    }
    for (unsigned i = 0; waitpid(child, &status, WNOHANG) == 0; i++) {
        close(peers[i % CONNECTIONS]);
        peers[i % CONNECTIONS] = misbehave_once(manner, i);
    }
    return status != 0;
}

int main(int argc, char **argv)
{
    char *address = getenv("PMIX_SHMSTORE_ADDRESS");
    if (address == NULL)
        errx(2, "no server with shmstore started this process");
    name = strndup(address, strcspn(address, ":"));
    if (argc == 3 && strcmp(argv[1], "attach") == 0)
        return attach(argv[2]);
    if (argc == 2 && strcmp(argv[1], "inspect") == 0)
        return inspect();
    if (argc < 3)
        errx(2, "see the top of peer.c for the usage");
    return misbehave(argv[1], argv + 2);
}
