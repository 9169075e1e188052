/* Preloaded: makes calls fail that come from the plugin itself. A call is named after its function
 * and the plugin's part of its stack, as in "malloc@009c20@0051f3.". addr2line explains the
 * numbers, which for the rank side count from RANK_SIDE_START. The start of a name, such as
 * "malloc" or "malloc@009c20", stands for all calls that have it.
 *
 * FAIL_IN      the program that is affected
 * FAIL_CALL    the call that fails there
 * FAIL_AFTER   nothing fails until this file exists
 * FAIL_MODE    "once", or else every later call of that function fails too
 * FAIL_ALSO    another call, which fails whenever any program makes it
 * FAIL_LOG     a file that gets "made" or "failed", the program and the name of each call */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RANK_SIDE_START = 0x800000, /* a process whose own side declines also loads the other */
    MAX_FRAMES = 64,
    CALL_SIZE = 32 + MAX_FRAMES * sizeof("@ffffffff"),
};

static const char *wanted, *also_wanted, *trigger;
static bool once;
static int log_fd = -1;
static atomic_bool has_failed;
static _Thread_local bool busy __attribute__((tls_model("initial-exec")));

/* Zero for code that is not the plugin's. */
static uintptr_t offset_in_plugin(void *address)
{
    struct dl_find_object object;
    if (_dl_find_object(address, &object) != 0)
        return 0;
    const char *path = object.dlfo_link_map->l_name;
    uintptr_t offset = (uintptr_t)address - (uintptr_t)object.dlfo_map_start;
    if (strstr(path, "/shmstore/rank.so") != NULL)
        return RANK_SIDE_START + offset;
    return strstr(path, "/shmstore/pmix-") != NULL ? offset : 0;
}

static void name_call(const char *function, char call[CALL_SIZE])
{
    void *frames[MAX_FRAMES];
    call = stpcpy(call, function);
    for (int i = 0, count = backtrace(frames, MAX_FRAMES); i < count; i++) {
        uint32_t offset = offset_in_plugin(frames[i]);
        if (offset != 0)
            call += sprintf(call, "@%06x", offset - 1);
    }
    stpcpy(call, ".");
}

static bool is_of_function(const char *name, const char *function)
{
    size_t length = strlen(function);
    return name != NULL && strcspn(name, "@") == length && strncmp(name, function, length) == 0;
}

static bool stands_for(const char *name, const char *function, const char *call)
{
    return is_of_function(name, function) && strncmp(call, name, strlen(name)) == 0;
}

static bool is_wanted(const char *function, const char *call)
{
    if (has_failed)
        return !once && is_of_function(wanted, function);
    return stands_for(wanted, function, call) && (trigger == NULL || access(trigger, F_OK) == 0);
}

static bool should_fail(const char *function, void *caller)
{
    if (log_fd < 0 || busy || offset_in_plugin(caller) == 0)
        return false;
    int saved_errno = errno;
    char call[CALL_SIZE];
    busy = true;
    name_call(function, call);
    bool fail = is_wanted(function, call);
    if (fail)
        has_failed = true;
    else
        fail = stands_for(also_wanted, function, call);
    dprintf(log_fd, "%s %s %s\n", fail ? "failed" : "made", program_invocation_short_name, call);
    busy = false;
    errno = saved_errno;
    return fail;
}

__attribute__((constructor)) static void read_settings(void)
{
    const char *program = getenv("FAIL_IN"), *log = getenv("FAIL_LOG"), *mode = getenv("FAIL_MODE");
    if (log == NULL)
        return;
    backtrace(&(void *){NULL}, 1); /* the first one loads a library */
    if (program != NULL && strcmp(program, program_invocation_short_name) == 0)
        wanted = getenv("FAIL_CALL");
    also_wanted = getenv("FAIL_ALSO");
    trigger = getenv("FAIL_AFTER");
    once = mode != NULL && strcmp(mode, "once") == 0;
    log_fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

/* libpmix passes this one more than six words. */
__attribute__((visibility("default"))) int fallible_asprintf(char **, const char *,
                                                             ...) __asm__("asprintf");
int fallible_asprintf(char **text, const char *format, ...)
{
    if (should_fail("asprintf", __builtin_return_address(0))) {
        errno = ENOMEM;
        return -1;
    }
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

/* All of these take at most six words and return one, so one signature passes them all on. */
#define FALLIBLE(function, failure, cause)                                                         \
    __attribute__((visibility("default"))) long fallible_##function(long, long, long, long, long,  \
                                                                    long) __asm__(#function);      \
    long fallible_##function(long a, long b, long c, long d, long e, long f)                       \
    {                                                                                              \
        static long (*_Atomic real)(long, long, long, long, long, long);                           \
        if (should_fail(#function, __builtin_return_address(0))) {                                 \
            errno = (cause);                                                                       \
            return (failure);                                                                      \
        }                                                                                          \
        if (real == NULL)                                                                          \
            real = dlsym(RTLD_NEXT, #function);                                                    \
        return real(a, b, c, d, e, f);                                                             \
    }

#include "tests/faults/fallible.h"
