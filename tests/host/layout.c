#include "tests/host/layout.h"

#include <err.h>
#include <string.h>

enum layout layout_named(const char *name)
{
    static const char *const names[] = {[LAYOUT_BLOCK] = "block",
                                        [LAYOUT_ROUND_ROBIN] = "round-robin",
                                        [LAYOUT_UNEVEN] = "uneven",
                                        [LAYOUT_SCATTERED] = "scattered"};
    for (size_t layout = 0; layout < sizeof names / sizeof *names; layout++)
        if (strcmp(name, names[layout]) == 0)
            return layout;
    errx(2, "'%s' is not one of block, round-robin, uneven and scattered", name);
}

uint32_t layout_node_of(enum layout layout, uint32_t size, uint32_t ranks_per_node, uint32_t rank)
{
    uint32_t last = (size - 1) / ranks_per_node;
    switch (layout) {
    case LAYOUT_ROUND_ROBIN:
        return rank % (last + 1);
    case LAYOUT_UNEVEN: {
        uint32_t node = (rank + ranks_per_node - 1) / ranks_per_node;
        return node < last ? node : last;
    }
    case LAYOUT_SCATTERED:
        return rank <= last ? last - rank : (rank * UINT32_C(2654435761) >> 16) % (last + 1);
    default:
        return rank / ranks_per_node;
    }
}
