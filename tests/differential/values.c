#include "tests/differential/values.h"

#include <obstack.h>
#include <pmix_version.h>
#include <string.h>

#include "tests/differential/turns.h"
#include "tests/host/must.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

#define KEEP(type, ...) ((type *)keep(&(type){__VA_ARGS__}, sizeof(type)))

static struct obstack scratch;
static void *scratch_start;

static void *reserve(size_t size)
{
    if (!scratch_start) {
        obstack_init(&scratch);
        scratch_start = obstack_alloc(&scratch, 1);
    }
    return memset(must_have(obstack_alloc(&scratch, size)), 0, size);
}

void values_forget(void)
{
    if (scratch_start)
        obstack_free(&scratch, NULL);
    scratch_start = NULL;
}

static void *keep(const void *data, size_t size)
{
    return memcpy(reserve(size), data, size);
}

static void *noise(size_t size)
{
    char *bytes = reserve(size + sizeof(uint64_t));
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        memcpy(bytes + at, &(uint64_t){next_random()}, sizeof(uint64_t));
    return bytes;
}

static char *text(size_t length)
{
    char *letters = noise(length + 1);
    for (size_t i = 0; i < length; i++)
        letters[i] = 'a' + (letters[i] & 7);
    letters[length] = '\0';
    return letters;
}

static uint16_t number(void)
{
    return next_random();
}

static pmix_proc_t *proc(void)
{
    pmix_proc_t *made = KEEP(pmix_proc_t, .rank = number());
    memcpy(made->nspace, text(12), 12);
    return made;
}

static pmix_coord_t *coord(void)
{
    return KEEP(pmix_coord_t, PMIX_COORD_LOGICAL_VIEW, noise(3 * sizeof(uint32_t)), 3);
}

static pmix_data_array_t *array(pmix_data_type_t type, size_t count, void *elements)
{
    return KEEP(pmix_data_array_t, type, count, elements);
}

static pmix_data_array_t *nested(unsigned depth) /* NOLINT(misc-no-recursion) */
{
    pmix_info_t *info = reserve(3 * sizeof *info);
    for (size_t i = 0; i < 3; i++)
        memcpy(info[i].key, text(5), 5);
    info[0].value = value_make_text(9);
    info[1].value = value_make_bytes(7);
    if (depth > 0)
        info[2].value = (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = nested(depth - 1)};
    return array(PMIX_INFO, depth > 0 ? 3 : 2, info);
}

pmix_value_t value_make_text(size_t length)
{
    return (pmix_value_t){PMIX_STRING, .data.string = text(length)};
}

pmix_value_t value_make_bytes(size_t size)
{
    return (pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {noise(size), size}};
}

pmix_value_t value_make_topology(void)
{
    static pmix_topology_t topology;
    MUST(PMIx_Load_topology(&topology));
    return (pmix_value_t){PMIX_TOPO, .data.topo = &topology};
}

/* X(PMIx type, member of the union): any bits will do. */
#define SCALARS(X)                                                                                 \
    X(PMIX_BYTE, byte)                                                                             \
    X(PMIX_SIZE, size)                                                                             \
    X(PMIX_PID, pid)                                                                               \
    X(PMIX_INT, integer)                                                                           \
    X(PMIX_INT8, int8)                                                                             \
    X(PMIX_INT16, int16)                                                                           \
    X(PMIX_INT32, int32)                                                                           \
    X(PMIX_INT64, int64)                                                                           \
    X(PMIX_UINT, uint)                                                                             \
    X(PMIX_UINT8, uint8)                                                                           \
    X(PMIX_UINT16, uint16)                                                                         \
    X(PMIX_UINT32, uint32)                                                                         \
    X(PMIX_UINT64, uint64)                                                                         \
    X(PMIX_TIMEVAL, tv)                                                                            \
    X(PMIX_TIME, time)                                                                             \
    X(PMIX_STATUS, status)                                                                         \
    X(PMIX_PROC_RANK, rank)                                                                        \
    X(PMIX_PERSIST, persist)                                                                       \
    X(PMIX_SCOPE, scope)                                                                           \
    X(PMIX_DATA_RANGE, range)                                                                      \
    X(PMIX_PROC_STATE, state)                                                                      \
    X(PMIX_ALLOC_DIRECTIVE, adir)                                                                  \
    X(PMIX_LINK_STATE, linkstate)                                                                  \
    X(PMIX_JOB_STATE, jstate)                                                                      \
    X(PMIX_LOCTYPE, locality)                                                                      \
    X(PMIX_DEVTYPE, devtype)

#define MEMBER_SIZE(member) sizeof(((pmix_value_t *)0)->data.member)

static const struct {
    const char *name;
    pmix_data_type_t type;
    size_t size;
} scalars[] = {
#define X(type, member) {#type, type, MEMBER_SIZE(member)},
    SCALARS(X)
#undef X
};

size_t value_scalar_size(pmix_data_type_t type)
{
    for (size_t i = 0; i < COUNT(scalars); i++)
        if (scalars[i].type == type)
            return scalars[i].size;
    return type == PMIX_BOOL     ? MEMBER_SIZE(flag)
           : type == PMIX_FLOAT  ? MEMBER_SIZE(fval)
           : type == PMIX_DOUBLE ? MEMBER_SIZE(dval)
                                 : 0;
}

/* X(name, PMIx type, initializer of the union). PMIX_REGEX comes from the host alone: a server
 * crashes when it passes on one that a rank has put. */
#define SHAPES(X)                                                                                  \
    X(undefined, PMIX_UNDEF, .ptr = NULL)                                                          \
    X(flag, PMIX_BOOL, .flag = number() % 2)                                                       \
    X(single, PMIX_FLOAT, .fval = number() / 7e3F)                                                 \
    X(real, PMIX_DOUBLE, .dval = number() / -7.0)                                                  \
    X(string, PMIX_STRING, .string = text(1 + number() % 300))                                     \
    X(empty_string, PMIX_STRING, .string = "")                                                     \
    X(null_string, PMIX_STRING, .string = NULL)                                                    \
    X(long_string, PMIX_STRING, .string = text(5000))                                              \
    X(bytes, PMIX_BYTE_OBJECT, .bo = value_make_bytes(1 + number() % 300).data.bo)                 \
    X(empty_bytes, PMIX_BYTE_OBJECT, .bo = {NULL, 0})                                              \
    X(compressed_bytes, PMIX_COMPRESSED_BYTE_OBJECT, .bo = {noise(20), 20})                        \
    X(proc, PMIX_PROC, .proc = proc())                                                             \
    X(nspace, PMIX_PROC_NSPACE, .nspace = &proc()->nspace)                                         \
    X(proc_info, PMIX_PROC_INFO,                                                                   \
      .pinfo = KEEP(pmix_proc_info_t, *proc(), text(5), text(6), .pid = number()))                 \
    X(envar, PMIX_ENVAR, .envar = {text(4), text(9), ':'})                                         \
    X(coord, PMIX_COORD, .coord = coord())                                                         \
    X(geometry, PMIX_GEOMETRY,                                                                     \
      .geometry = KEEP(pmix_geometry_t, number(), text(8), text(4), coord(), 1))                   \
    X(distance, PMIX_DEVICE_DIST,                                                                  \
      .devdist = KEEP(pmix_device_distance_t, text(8), text(4), PMIX_DEVTYPE_GPU, 1, number()))    \
    X(endpoint, PMIX_ENDPOINT, .endpoint = KEEP(pmix_endpoint_t, text(8), text(4), {noise(9), 9})) \
    X(attribute, PMIX_REGATTR,                                                                     \
      .ptr = KEEP(pmix_regattr_t, text(6), "key", PMIX_UNDEF,                                      \
                  keep((char *[]){text(9), NULL}, 2 * sizeof(char *))))                            \
    X(numbers, PMIX_DATA_ARRAY, .darray = array(PMIX_UINT32, 5, noise(5 * sizeof(uint32_t))))      \
    X(strings, PMIX_DATA_ARRAY,                                                                    \
      .darray = array(PMIX_STRING, 2, keep((char *[]){text(3), text(8)}, 2 * sizeof(char *))))     \
    X(procs, PMIX_DATA_ARRAY, .darray = array(PMIX_PROC, 1, proc()))                               \
    X(empty_array, PMIX_DATA_ARRAY, .darray = array(PMIX_UINT32, 0, NULL))                         \
    X(nested, PMIX_DATA_ARRAY, .darray = nested(3))                                                \
    SHAPES_SINCE_6(X)                                                                              \
    SHAPES_SINCE_7(X)

#if PMIX_VERSION_MAJOR >= 6
#define SHAPES_SINCE_6(X)                                                                          \
    X(device, PMIX_DEVICE, .device = KEEP(pmix_device_t, text(8), text(4), PMIX_DEVTYPE_GPU))      \
    X(unit, PMIX_RESOURCE_UNIT, .resunit = KEEP(pmix_resource_unit_t, PMIX_DEVTYPE_GPU, number()))
#else
#define SHAPES_SINCE_6(X)
#endif

/* Older libraries fail to pack a CPU set. */
#if PMIX_VERSION_MAJOR >= 7
static pmix_cpuset_t *cpuset(void)
{
    char list[32];
    pmix_cpuset_t *made = reserve(sizeof *made);
    snprintf(list, sizeof list, "hwloc:0-%u", number() % 200);
    MUST(PMIx_Parse_cpuset_string(list, made));
    return made;
}

#define SHAPES_SINCE_7(X) X(cpuset, PMIX_PROC_CPUSET, .cpuset = cpuset())
#else
#define SHAPES_SINCE_7(X)
#endif

#define X(name, type, ...)                                                                         \
    static pmix_value_t make_##name(void)                                                          \
    {                                                                                              \
        return (pmix_value_t){type, {__VA_ARGS__}};                                                \
    }
SHAPES(X)
#undef X

static const struct {
    const char *name;
    pmix_data_type_t type;
    pmix_value_t (*make)(void);
} shapes[] = {
#define X(name, type, ...) {#name, type, make_##name},
    SHAPES(X)
#undef X
};

#define ONE_MORE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
enum {
    NEWER_SHAPES = 0 SHAPES_SINCE_6(ONE_MORE) SHAPES_SINCE_7(ONE_MORE)
};

const size_t value_type_count = COUNT(shapes) + COUNT(scalars);

const char *value_type_name(size_t type)
{
    return type < COUNT(shapes) ? shapes[type].name : scalars[type - COUNT(shapes)].name;
}

pmix_value_t value_make(size_t type)
{
    if (type < COUNT(shapes))
        return shapes[type].make();
    type -= COUNT(shapes);
    pmix_value_t value = {.type = scalars[type].type};
    memcpy(&value.data, noise(scalars[type].size), scalars[type].size);
    return value;
}

static bool is_known_to_ranks(pmix_data_type_t type)
{
    if (scenario.rank_release < 0x40100) /* 3.2 can pack these two, but not copy them */
        return type <= PMIX_ENVAR && type != PMIX_ALLOC_DIRECTIVE && type != PMIX_PROC_INFO;
    return scenario.rank_release >= 0x40200 || type <= PMIX_ENDPOINT;
}

/* A server cannot take a type that is newer than itself. To PMIx 7 the first type means a deletion,
 * of which it does not tell older ranks. */
bool value_type_suits_server(size_t type)
{
    unsigned server_major = scenario.server_release >> 16;
    if (!is_known_to_ranks(type < COUNT(shapes) ? shapes[type].type
                                                : scalars[type - COUNT(shapes)].type))
        return false;
    if (server_major < PMIX_VERSION_MAJOR)
        return type >= COUNT(shapes) || type < COUNT(shapes) - NEWER_SHAPES;
    return type != 0 || server_major < 7 || scenario.rank_release >= 0x70000;
}

/* Mostly byte objects, as in real jobs. Never the first type: to PMIx 7 it means a deletion. */
pmix_value_t value_make_any(void)
{
    if (number() % 2)
        return make_bytes();
    size_t type = 1 + number() % (value_type_count - 1);
    return value_type_suits_server(type) ? value_make(type) : make_bytes();
}
