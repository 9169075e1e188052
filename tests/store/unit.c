/* unit GROUP: runs one group of the store's unit tests. */
#include "tests/store/unit.h"

#include <err.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {{"epoch", test_epoch},           {"listener", test_listener},
                  {"map_ranges", test_map_ranges}, {"reader", test_reader},
                  {"size_text", test_size_text},   {"writer", test_writer}};
    for (size_t i = 0; argc == 2 && i < COUNT(groups); i++)
        if (strcmp(argv[1], groups[i].name) == 0)
            return groups[i].run() != 0;
    errx(2, "usage: unit epoch|listener|map_ranges|reader|size_text|writer");
}
