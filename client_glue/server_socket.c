#include "client_glue/server_socket.h"

#include <stdlib.h>
#include <string.h>

static char server_socket[DS_SOCKET_NAME_SIZE];
static uint64_t server_token;

bool set_server_address(const char *text)
{
    size_t length = strcspn(text, ":");
    if (length >= DS_SOCKET_NAME_SIZE || text[length] != ':')
        return false;
    memcpy(server_socket, text, length);
    server_socket[length] = '\0';
    char *end;
    server_token = strtoull(text + length + 1, &end, 16);
    return *end == '\0';
}

uint64_t offered_token(void)
{
    return server_token;
}

bool ask_server(struct ds_request *request, int timeout_ms, struct ds_reply *reply, int *fd,
                struct ds_error *error)
{
    return ds_handover_ask(server_socket, request, timeout_ms, reply, fd, NULL, error);
}
