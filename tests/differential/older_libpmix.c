/* The linker sends the scenario's calls here, so that it also runs on a libpmix that lacks them. */
#include <pmix.h>
#include <semaphore.h>

#include "tests/differential/turns.h"

struct answer {
    pmix_status_t status;
    pmix_info_t **results;
    size_t *count;
    sem_t has_come;
};

/* Since it never releases them, the results become the caller's. */
static void keep_results(pmix_status_t status, pmix_info_t *results, size_t count, void *context,
                         pmix_release_cbfunc_t release, void *release_context)
{
    (void)release, (void)release_context;
    struct answer *answer = context;
    answer->status = status;
    if (answer->results) {
        *answer->results = results;
        *answer->count = count;
    }
    sem_post(&answer->has_come);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((weak)) __typeof__(PMIx_Value_destruct) __real_PMIx_Value_destruct;
__attribute__((weak)) __typeof__(PMIx_Data_decompress) __real_PMIx_Data_decompress;
__typeof__(PMIx_Job_control) __real_PMIx_Job_control;

/* That of PMIx 3 gives no results. */
pmix_status_t __wrap_PMIx_Job_control(const pmix_proc_t targets[], size_t target_count,
                                      const pmix_info_t directives[], size_t count,
                                      pmix_info_t **results, size_t *result_count)
{
    if (scenario.own_release >= 0x40000)
        return __real_PMIx_Job_control(targets, target_count, directives, count, results,
                                       result_count);
    struct answer answer = {.results = results, .count = result_count};
    sem_init(&answer.has_come, 0, 0);
    pmix_status_t status =
        PMIx_Job_control_nb(targets, target_count, directives, count, keep_results, &answer);
    if (status != PMIX_SUCCESS)
        return status;
    sem_wait(&answer.has_come);
    return answer.status;
}

void __wrap_PMIx_Value_destruct(pmix_value_t *value)
{
    if (__real_PMIx_Value_destruct)
        __real_PMIx_Value_destruct(value);
}

bool __wrap_PMIx_Data_decompress(const uint8_t *bytes, size_t size, uint8_t **text, size_t *length)
{
    return __real_PMIx_Data_decompress && __real_PMIx_Data_decompress(bytes, size, text, length);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
