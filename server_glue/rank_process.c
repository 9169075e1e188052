#include "server_glue/rank_process.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapter/names.h"
#include "adapter/selection.h"

enum {
    MAX_DEPTH = 8,        /* of the shells and containers around a program */
    MAX_PROCESSES = 4096, /* a job that forks without end must not keep its server busy */
    MAX_LIBRARY_PATH = 1024,
};

struct search {
    const char *nspace;
    char rank[16];
    unsigned depth, processes;
    bool found;
    struct rank_process *process;
};

struct variables {
    const struct search *search;
    bool has_nspace, has_rank, excludes_shmstore;
};

typedef bool (*piece_fn)(char *piece, void *context);

/* Passes on the pieces of a file for as long as `visit` returns true. */
static bool read_pieces(const char *path, char separator, piece_fn visit, void *context)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    char *piece = NULL;
    size_t size;
    while (getdelim(&piece, &size, separator, file) > 0) {
        *strchrnul(piece, separator) = '\0';
        if (!visit(piece, context))
            break;
    }
    free(piece);
    fclose(file);
    return true;
}

static bool read_variable(char *variable, void *context)
{
    struct variables *variables = context;
    const char *nspace = variable_value(variable, "PMIX_NAMESPACE"),
               *rank = variable_value(variable, "PMIX_RANK"),
               *selection = variable_value(variable, SELECTION_VARIABLE);
    variables->has_nspace |= nspace != NULL && strcmp(nspace, variables->search->nspace) == 0;
    variables->has_rank |= rank != NULL && strcmp(rank, variables->search->rank) == 0;
    variables->excludes_shmstore |= !selects_store(selection, "shmstore");
    return true;
}

/* A Python wheel adds a digest to the name, and Open MPI 4 can embed PMIx in a plugin of its own.
 */
static bool is_name_of_libpmix(const char *name)
{
    return fnmatch("libpmix[.-]*", name, 0) == 0 || fnmatch("mca_pmix_pmix*", name, 0) == 0;
}

static bool read_mapping(char *line, void *context)
{
    struct rank_process *process = context;
    const char *path = strchr(line, '/');
    if (path == NULL)
        return true;
    const char *name = strrchr(path, '/') + 1;
    process->has_loader |= strstr(name, OLD_PLUGIN_FILE) != NULL;
    if (process->libpmix == NULL && is_name_of_libpmix(name))
        process->libpmix = strndup(path, MAX_LIBRARY_PATH);
    return true;
}

static bool has_other_root(const char *pid)
{
    char path[64];
    struct stat ours, theirs;
    snprintf(path, sizeof(path), "/proc/%s/root", pid);
    return stat("/", &ours) == 0 && stat(path, &theirs) == 0 &&
           (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

static bool is_over(const struct search *search)
{
    return search->process->libpmix != NULL || search->processes >= MAX_PROCESSES;
}

static bool search_process(char *pid, void *context);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static void search_children(const char *pid, struct search *search)
{
    char pattern[64];
    glob_t lists = {0};
    snprintf(pattern, sizeof(pattern), "/proc/%s/task/*/children", pid);
    if (++search->depth <= MAX_DEPTH && glob(pattern, GLOB_NOSORT, NULL, &lists) == 0)
        for (size_t i = 0; i < lists.gl_pathc && !is_over(search); i++)
            read_pieces(lists.gl_pathv[i], ' ', search_process, search);
    search->depth--;
    globfree(&lists);
}

/* A wrapper has the rank's variables too, so the innermost process with a libpmix counts. */
static bool search_process(char *pid, void *context)
{
    struct search *search = context;
    struct variables variables = {.search = search};
    char path[64];
    search->processes++;
    snprintf(path, sizeof(path), "/proc/%s/environ", pid);
    read_pieces(path, '\0', read_variable, &variables);
    if (!variables.has_nspace || !variables.has_rank)
        return !is_over(search);

    search_children(pid, search);
    struct rank_process process = {.excludes_shmstore = variables.excludes_shmstore,
                                   .has_other_root = has_other_root(pid)};
    snprintf(path, sizeof(path), "/proc/%s/maps", pid);
    if (!is_over(search) && read_pieces(path, '\n', read_mapping, &process) &&
        (process.libpmix != NULL || !search->found)) {
        *search->process = process;
        search->found = true;
    }
    return !is_over(search);
}

bool find_rank_process(const char *nspace, uint32_t rank, struct rank_process *process)
{
    struct search search = {nspace, .process = process};
    snprintf(search.rank, sizeof(search.rank), "%u", rank);
    *process = (struct rank_process){0};
    search_children("self", &search);
    return search.found;
}
