#include "client_glue/topology.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapter/libraries.h"
#include "adapter/rank/workarounds.h"
#include "adapter/topology_inputs.h"
#include "adapter/topology_xml.h"
#include "client_glue/server_socket.h"
#include "dstore/descriptor.h"

enum {
    TIMEOUT_MS = 3000
};

static const char *hwloc;
static bool has_topology_file, has_stored_topology;
static char source[DS_NSPACE_SIZE]; /* the server's, once it has given its topology */

void prepare_topology(void)
{
    hwloc = hwloc_library();
    has_topology_file = libpmix_has_topology_file() || open_mpi_has_topology_file();
    *source = '\0';
    has_stored_topology = false;
}

bool libpmix_has_topology(void)
{
    return has_stored_topology;
}

static char *read_xml(int fd)
{
    struct stat file;
    char *xml = fstat(fd, &file) == 0 ? calloc((size_t)file.st_size + 1, 1) : NULL;
    if (xml != NULL && read(fd, xml, (size_t)file.st_size) == file.st_size)
        return xml;
    free(xml);
    return NULL;
}

/* Returns the file's descriptor, or -1. */
static int ask_for_topology(struct ds_error *error)
{
    struct topology_inputs inputs;
    struct ds_request request = {.operation = DS_TOPOLOGY};
    struct ds_reply reply;
    int fd;
    if (!read_topology_inputs(hwloc, &inputs, error))
        return -1;
    memcpy(request.inputs, inputs.digest, sizeof(inputs.digest));
    if (!ask_server(&request, TIMEOUT_MS, &reply, &fd, error))
        return -1;
    char *rest;
    if (fd >= 0 && strtoull(reply.text, &rest, 16) == offered_token() && *rest == ' ') {
        snprintf(source, sizeof(source), "%s", rest + 1);
        return fd;
    }
    ds_close(&fd);
    ds_set_error(error, DS_CAUSE_SYSTEM, "the server declines: %s", reply.text);
    return -1;
}

char *fetch_topology(struct ds_error *error)
{
    if (has_topology_file) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "a parameter names a topology file");
        return NULL;
    }
    int fd = ask_for_topology(error);
    if (fd < 0)
        return NULL;
    char *xml = read_xml(fd);
    if (xml == NULL)
        ds_set_error(error, DS_CAUSE_SYSTEM, "reading the topology: %m");
    ds_close(&fd);
    if (xml == NULL || narrow_topology(xml, error))
        return xml;
    free(xml);
    return NULL;
}

/* PMIx_Load_topology fails for a program that asks for a release that the source does not name. */
void complete_topology(pmix_topology_t *stored)
{
    if (!is_topology_of_libpmix(stored))
        return;
    has_stored_topology = true;
    if (*source == '\0' || strcmp(stored->source ?: "", "hwloc") != 0)
        return;
    char *copy = strdup(source);
    if (copy == NULL)
        return;
    free(stored->source);
    stored->source = copy;
}
