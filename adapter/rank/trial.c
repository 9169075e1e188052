#include "adapter/rank/trial.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/rank/module.h"
#include "adapter/rank/private.h"

#define NSPACE "shmstore-trial"

enum {
    SECONDS = 2,
    RANK = 1,
};

int pmix_mca_base_component_find(const char *folder, void *framework, bool all, bool open_plugins);

static pmix_value_t sample = {PMIX_PROC, .data.proc = &(pmix_proc_t){NSPACE, 7}};

static bool has_sample(pmix_rank_t rank, const char *key, struct ds_bytes bytes)
{
    SCOPED_KVALS(found);
    return hash_fetch_key(NSPACE, rank, PMIX_INTERNAL, key, &found) == PMIX_SUCCESS &&
           list_length(&found) == 1 && encodes_as(last_value(&found), bytes);
}

static bool store_job_info(const char *key)
{
    pmix_buffer_t data;
    borrow_buffer(&data, 0, NULL, 0);
    return pack_pair(server_peer(), &data, key, &sample) == PMIX_SUCCESS &&
           hash_store_job_info(NSPACE, &data) == PMIX_SUCCESS;
}

/* Some releases report the reply's end as an error. */
static void accept_reply(const char *key)
{
    pmix_buffer_t part, reply;
    SCOPED_KVALS(passed);
    borrow_buffer(&part, 0, NULL, 0);
    borrow_buffer(&reply, 0, NULL, 0);
    pack_for(server_peer(), &part, &(pmix_proc_t){NSPACE, RANK}, PMIX_PROC);
    pack_pair(server_peer(), &part, key, &sample);
    pmix_byte_object_t bytes = {contents_of(&part)->base_ptr, contents_of(&part)->bytes_used};
    pack_for(server_peer(), &reply, &bytes, PMIX_BYTE_OBJECT);
    hash_accept(&reply, &passed);
}

/* What PMIx_Init has yet to do, with the process as its own server. */
static bool start_hash(void)
{
    if (hash_module() == NULL)
        pmix_mca_base_component_find(NULL, pmix_gds_base_framework, true, true);
    struct gds_module *module = hash_module();
    void *compat = compat_of(own_peer());
    FIELD(pmix_peer_t *, pmix_client_globals, 0) = own_peer();
    *buffer_type_of(own_peer()) = BUFFER_WITHOUT_TYPES;
    FIELD(void *, compat, COMPAT_BFROPS) = packer_module(NEWEST_PACKER, &(uint32_t){0});
    FIELD(void *, compat, COMPAT_GDS) = module;
    hash_remember();
    return module->init(NULL, 0) == PMIX_SUCCESS;
}

static bool hash_works(void)
{
    struct encoded encoded;
    if (!start_hash() || encode_value(&sample, &encoded) != PMIX_SUCCESS ||
        !store_job_info("job") ||
        hash_store_encoded(NSPACE, RANK, PMIX_INTERNAL, "put", encoded.bytes) != PMIX_SUCCESS)
        return false;
    accept_reply("reply");
    return has_sample(PMIX_RANK_WILDCARD, "job", encoded.bytes) &&
           has_sample(RANK, "put", encoded.bytes) && has_sample(RANK, "reply", encoded.bytes) &&
           hash_del_nspace(NSPACE) == PMIX_SUCCESS && !has_sample(RANK, "put", encoded.bytes);
}

static void fail(int signal)
{
    (void)signal;
    _exit(EXIT_FAILURE);
}

/* Whatever goes wrong, it prints nothing, dumps no core and runs no handler of the program's. */
static _Noreturn void run_trial(void)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, fail);
    sigprocmask(SIG_SETMASK, &none, NULL);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    alarm(SECONDS);
    _exit(hash_works() ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool passes_trial(void)
{
    /* Unlike fork, this runs none of the program's handlers, and its wait cannot see the child. */
    pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child < 0 && errno == EINVAL) /* qemu-user makes no child that ends without a signal */
        child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        run_trial();
    int status = -1;
    while (child > 0 && waitpid(child, &status, __WALL) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
