#include "bench/report.h"

#include <math.h>
#include <string.h>

#include "bench/timing.h"

/* With no `divisors`, the median of the figure itself. */
static double median_ratio(uint32_t repeats, const struct outcome *dividends, enum figure dividend,
                           const struct outcome *divisors, enum figure divisor)
{
    double samples[MAX_REPEATS];
    size_t count = 0;
    for (uint32_t i = 0; i < repeats; i++) {
        double ratio =
            dividends[i].figures[dividend] / (divisors ? divisors[i].figures[divisor] : 1);
        if (isfinite(ratio))
            samples[count++] = ratio;
    }
    return percentile(samples, count, 50);
}

double report_figure(const struct report *report, size_t store, enum figure figure)
{
    return median_ratio(report->repeats, report->outcomes[store], figure, NULL, figure);
}

double report_over_floor(const struct report *report, size_t store, enum get_case kind)
{
    const struct outcome *outcomes = report->outcomes[store];
    return median_ratio(report->repeats, outcomes, FIGURE_MEDIAN + kind, outcomes,
                        FIGURE_MEDIAN + CASE_FLOOR);
}

double report_random_over_array(const struct report *report, size_t store)
{
    const struct outcome *outcomes = report->outcomes[store];
    return median_ratio(report->repeats, outcomes, FIGURE_MEDIAN + CASE_RANDOM, outcomes,
                        FIGURE_MEDIAN + CASE_ARRAY);
}

double report_over_shmstore(const struct report *report, size_t store, enum figure figure)
{
    for (size_t other = 0; other < report->stores.count; other++)
        if (other != store && strcmp(report->stores.names[other], SHMSTORE) == 0)
            return median_ratio(report->repeats, report->outcomes[store], figure,
                                report->outcomes[other], figure);
    return NAN;
}

const char *report_error(const struct report *report, size_t store)
{
    for (uint32_t i = 0; i < report->repeats; i++)
        if (*report->outcomes[store][i].error)
            return report->outcomes[store][i].error;
    return NULL;
}

uint64_t report_overwritten_bytes(const struct report *report)
{
    const struct job *job = &report->job;
    return job->fences ? (uint64_t)job_overwriting_ranks(job) * job->keys * job->value_size : 0;
}
