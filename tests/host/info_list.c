#include "tests/host/info_list.h"

#include <stdarg.h>
#include <stdio.h>

#include "tests/host/must.h"

void add_flag(void *list, const char *key, bool flag)
{
    MUST(PMIx_Info_list_add(list, key, &flag, PMIX_BOOL));
}

void add_int(void *list, const char *key, int number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_INT));
}

void add_u64(void *list, const char *key, uint64_t number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_UINT64));
}

void add_u32(void *list, const char *key, uint32_t number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_UINT32));
}

void add_u16(void *list, const char *key, uint16_t number)
{
    MUST(PMIx_Info_list_add(list, key, &number, PMIX_UINT16));
}

void add_rank(void *list, const char *key, pmix_rank_t rank)
{
    MUST(PMIx_Info_list_add(list, key, &rank, PMIX_PROC_RANK));
}

void add_text(void *list, const char *key, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        err(1, "%s", key);
    va_end(arguments);
    MUST(PMIx_Info_list_add(list, key, text, PMIX_STRING));
    free(text);
}

pmix_data_array_t finish_list(void *list)
{
    pmix_data_array_t array;
    MUST(PMIx_Info_list_convert(list, &array));
    PMIx_Info_list_release(list);
    return array;
}

void add_list(void *list, const char *key, void *inner)
{
    pmix_data_array_t array = finish_list(inner);
    MUST(PMIx_Info_list_add(list, key, &array, PMIX_DATA_ARRAY));
    PMIx_Data_array_destruct(&array);
}

char *list_ranks(const struct job *job, uint32_t first, uint32_t end)
{
    char *text;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));
    for (uint32_t node = first; node < end; node++) {
        const char *separator = node > first ? ";" : "";
        FOR_EACH_RANK_ON(rank, job, node) {
            fprintf(out, "%s%u", separator, rank);
            separator = ",";
        }
    }
    fclose(out);
    return text;
}

char *list_nodes(const struct job *job)
{
    char *text;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));
    /* Only a node's array can tell the other servers of its alias. */
    bool uses_alias = job->quirks & JOB_ALIASES && job->style == JOB_ARRAYS;
    for (uint32_t node = job->first_node; node < job_end_node(job); node++) {
        fputs(node > job->first_node ? "," : "", out);
        if (uses_alias && node == 1)
            fprintf(out, NODE_ALIAS, node);
        else
            fputs(job_node_name(job, node).text, out);
    }
    fclose(out);
    return text;
}

static void add_map(void *list, const char *key, pmix_data_type_t type,
                    pmix_status_t (*encode)(const char *, char **), char *text)
{
    char *map;
    MUST(encode(text, &map));
    MUST(PMIx_Info_list_add(list, key, map, type));
    free(map);
    free(text);
}

void add_maps(void *list, const struct job *job, pmix_data_type_t type)
{
    add_map(list, PMIX_NODE_MAP, type, PMIx_generate_regex, list_nodes(job));
    add_map(list, PMIX_PROC_MAP, type, PMIx_generate_ppn,
            list_ranks(job, job->first_node, job_end_node(job)));
}
