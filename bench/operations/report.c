#include "bench/operations/report.h"

#include <stdio.h>
#include <sys/param.h>

static const double allowed_factor = 1.5;
/* Waking the ranks and reading the clocks costs up to this many seconds, under either store. */
static const double noise = 0.001;

/* One side's CPU seconds, for all the calls together. */
struct totals {
    double hash[SIZE_COUNT], shmstore[SIZE_COUNT];
};

static bool costs_more(struct totals totals)
{
    return totals.shmstore[SMALL] > allowed_factor * MAX(totals.hash[SMALL], noise) ||
           totals.shmstore[LARGE] > allowed_factor * MAX(totals.hash[LARGE], noise);
}

static double growth(const double seconds[SIZE_COUNT])
{
    return MAX(seconds[LARGE], noise) / MAX(seconds[SMALL], noise);
}

/* Growth is no fault while a call costs about the same at both sizes. */
static bool grows_faster(struct totals totals, double call_growth)
{
    return growth(totals.shmstore) > allowed_factor * MAX(growth(totals.hash), call_growth);
}

static void print_microseconds(double seconds, uint32_t calls)
{
    double each = MAX(seconds, 0) * 1e6 / calls;
    printf("%.*f", each < 10 ? 1 : 0, each);
}

static void print_cells(struct totals totals, const struct comparison *comparison)
{
    for (enum size size = SMALL; size < SIZE_COUNT; size++) {
        print_microseconds(totals.shmstore[size], comparison->shmstore[size].calls);
        fputs(" / ", stdout);
        print_microseconds(totals.hash[size], comparison->hash[size].calls);
        fputs(" | ", stdout);
    }
}

void comparison_print_heading(const uint32_t ranks[SIZE_COUNT])
{
    printf("| CPU time of a call (µs), shmstore / hash | In the ranks, job of %u | Job of %u | "
           "In the server, job of %u | Job of %u | Marked |\n|---|--:|--:|--:|--:|---|\n",
           ranks[SMALL], ranks[LARGE], ranks[SMALL], ranks[LARGE]);
}

bool comparison_print(const char *name, const struct comparison *comparison)
{
    static const char *const side_names[] = {"ranks", "server"};
    const struct cpu_cost *hash = comparison->hash, *ours = comparison->shmstore;
    const struct totals sides[] = {
        {{hash[SMALL].ranks, hash[LARGE].ranks}, {ours[SMALL].ranks, ours[LARGE].ranks}},
        {{hash[SMALL].server, hash[LARGE].server}, {ours[SMALL].server, ours[LARGE].server}},
    };
    printf("| %s | ", name);
    print_cells(sides[0], comparison);
    print_cells(sides[1], comparison);

    int marks = 0;
    for (int side = 0; side < 2; side++) {
        if (costs_more(sides[side]))
            printf("%scost in the %s", marks++ ? ", " : "", side_names[side]);
        if (grows_faster(sides[side], (double)ours[LARGE].calls / ours[SMALL].calls))
            printf("%sgrowth in the %s", marks++ ? ", " : "", side_names[side]);
    }
    puts(marks ? " |" : "|");
    return marks > 0;
}

void comparison_print_failure(const char *name, const char *store, const char *error)
{
    printf("| %s | | | | | failed under %s: %s |\n", name, store, error);
}
