#include "bench/job.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

const char *const registration_names[REGISTRATION_COUNT] = {
    [REGISTER_MAPS] = "maps", [REGISTER_AS_PRRTE] = "prrte", [REGISTER_AS_SLURM] = "slurm"};

uint32_t job_nodes(const struct job *job)
{
    return howmany(job->ranks, job->local_ranks);
}

uint32_t job_ranks_on(const struct job *job, uint32_t node)
{
    return MIN(job->local_ranks, job->ranks - node * job->local_ranks);
}

uint32_t job_overwriting_ranks(const struct job *job)
{
    uint64_t wanted = howmany(job->overwrite, (uint64_t)job->keys * job->value_size);
    return MIN(MAX(wanted, job->simulated ? job->local_ranks : 1), job->ranks);
}

void job_key_name(const struct job *job, struct stamp stamp, char name[KEY_NAME_SIZE])
{
    if (job->own_keys)
        snprintf(name, KEY_NAME_SIZE, "bench.key.%u.of.%u", (unsigned)stamp.key,
                 (unsigned)stamp.rank);
    else
        snprintf(name, KEY_NAME_SIZE, "bench.key.%u", (unsigned)stamp.key);
}

/* Noise, because PMIx 6 and later compress fence data, and real addresses compress badly. */
static uint64_t word_at(struct stamp stamp, size_t offset)
{
    uint64_t word;
    memcpy(&word, &stamp, sizeof(word));
    if (offset == 0)
        return word;
    word = word * 0x9e3779b97f4a7c15 + offset;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    return word ^ word >> 27;
}

void value_fill(struct stamp stamp, char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = word_at(stamp, at);
        memcpy(bytes + at, &word, MIN(sizeof(word), size - at));
    }
}

bool value_matches(struct stamp stamp, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = word_at(stamp, at);
        if (memcmp(bytes + at, &word, MIN(sizeof(word), size - at)) != 0)
            return false;
    }
    return true;
}
