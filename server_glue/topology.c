#include "server_glue/topology.h"

#include <hwloc.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "adapter/libraries.h"
#include "adapter/topology.h"
#include "adapter/topology_inputs.h"
#include "adapter/topology_xml.h"
#include "dstore/placement.h"
#include "server_glue/job.h"

enum {
    PCI_BASE_CLASS_DISPLAY = 0x03,
    PCI_BASE_CLASS_ACCELERATOR = 0x12,
    PCI_CLASS_VGA = 0x0300,
    PCI_VENDOR_AMD = 0x1002,
    PCI_VENDOR_NVIDIA = 0x10de,
    PCI_VENDOR_INTEL = 0x8086,
};

static struct {
    struct topology_inputs inputs;
    uid_t user;
    struct ds_error refusal; /* why no rank gets it, or empty */
    char *xml;               /* once a rank has asked */
} discovery;

void topology_start(bool shares)
{
    discovery.user = geteuid();
    *discovery.refusal.text = '\0';
    if (shares)
        read_topology_inputs(hwloc_library(), &discovery.inputs, &discovery.refusal);
    else
        ds_set_error(&discovery.refusal, DS_CAUSE_SYSTEM, "the parameter topology is off");
}

void topology_stop(void)
{
    free(discovery.xml);
    discovery.xml = NULL;
}

/* Most servers have a VGA controller for their console, which comes from none of these vendors. */
static bool is_accelerator(const struct hwloc_pcidev_attr_s *device)
{
    if (device->class_id == PCI_CLASS_VGA)
        return device->vendor_id == PCI_VENDOR_AMD || device->vendor_id == PCI_VENDOR_NVIDIA ||
               device->vendor_id == PCI_VENDOR_INTEL;
    return device->class_id >> 8 == PCI_BASE_CLASS_DISPLAY ||
           device->class_id >> 8 == PCI_BASE_CLASS_ACCELERATOR;
}

/* hwloc asks vendors' libraries about these. Their answers depend on a process's device cgroup, and
 * on variables and files that only they know. */
static bool has_accelerator(hwloc_topology_t topology)
{
    for (hwloc_obj_t device = hwloc_get_next_pcidev(topology, NULL); device != NULL;
         device = device->next_cousin)
        if (is_accelerator(&device->attr->pcidev))
            return true;
    for (hwloc_obj_t device = hwloc_get_next_osdev(topology, NULL); device != NULL;
         device = device->next_cousin)
        if (device->attr->osdev.type == HWLOC_OBJ_OSDEV_GPU ||
            device->attr->osdev.type == HWLOC_OBJ_OSDEV_COPROC)
            return true;
    return false;
}

/* Leaves either the XML or a refusal. */
static void export_topology(void)
{
    hwloc_topology_t topology = libpmix_topology()->topology;
    char *exported;
    int size;
    if (!libpmix_has_discovered()) {
        ds_set_error(&discovery.refusal, DS_CAUSE_SYSTEM, "libpmix was given its topology");
    } else if (has_accelerator(topology)) {
        ds_set_error(&discovery.refusal, DS_CAUSE_SYSTEM, "the node has a GPU or an accelerator");
    } else if (hwloc_topology_export_xmlbuffer(topology, &exported, &size, 0) == 0) {
        remove_topology_info(exported, "ProcessName");
        remove_topology_info(exported, "LinuxCgroup");
        discovery.xml = strdup(exported);
        hwloc_free_xmlbuffer(topology, exported);
    }
    if (discovery.xml == NULL && *discovery.refusal.text == '\0')
        ds_set_error(&discovery.refusal, DS_CAUSE_SYSTEM, "exporting the topology: %m");
}

static bool has_topology_for(const char *digest, uid_t user, struct ds_error *error)
{
    if (*discovery.refusal.text == '\0' && strcmp(digest, discovery.inputs.digest) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "it has another hwloc, root folder, host name, "
                       "mounts or devices than the rank");
    if (user != discovery.user && discovery.user != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "it runs as another user");
    if (*discovery.refusal.text == '\0' && discovery.xml == NULL)
        export_topology();
    *error = discovery.refusal;
    return discovery.xml != NULL;
}

/* The kernel lets only root read these. */
static void remove_serial_numbers(char *xml)
{
    remove_topology_info(xml, "DMIProductSerial");
    remove_topology_info(xml, "DMIProductUUID");
    remove_topology_info(xml, "DMIBoardSerial");
    remove_topology_info(xml, "DMIChassisSerial");
}

/* Each rank gets a file of its own, so that the server keeps no descriptor. */
static bool write_xml(struct ds_replica *file, uid_t user, struct ds_error *error)
{
    size_t size = strlen(discovery.xml) + 1;
    struct rlimit file_size; /* going past it would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || size > file_size.rlim_cur)
        return ds_fail(error, DS_CAUSE_FILE_SIZE, "the topology would outgrow ulimit -f");
    if (!ds_replica_create(file, DS_NODE_ANY, error) || !ds_replica_resize(file, size, error))
        return false;
    memcpy(file->base, discovery.xml, size);
    if (user != discovery.user)
        remove_serial_numbers(file->base);
    return true;
}

int serve_topology(const struct ds_request *request, uid_t user, struct ds_reply *reply,
                   struct ds_replica *file)
{
    struct ds_error error;
    if (!has_topology_for(request->inputs, user, &error) || !write_xml(file, user, &error)) {
        snprintf(reply->text, sizeof(reply->text), "%s", error.text);
        return -1;
    }
    snprintf(reply->text, sizeof(reply->text), "%016" PRIx64 " %s", server_token,
             libpmix_topology()->source);
    return file->fd;
}
