#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "tools/compare/output.h"
#include "tools/compare/remarks.h"

enum {
    LINE_WIDTH = 80
};

/* The hosts' names and the stores' are printable ASCII, since a report has nothing else. */
static int label_width(const struct summary *summary)
{
    size_t width = strlen("Time to the end of PMIx_Init");
    for (size_t i = 0; i < summary->node_count; i++) {
        const struct node_summary *node = &summary->nodes[i];
        size_t needed =
            strlen(node->host) + strlen(node->server ?: "") + strlen("  : 999 ranks + ");
        width = needed > width ? needed : width;
    }
    return (int)width;
}

/* This releases the texts. A ratio that is not a number is left out. */
static void print_row(int width, char *label, char *off, char *on, double ratio)
{
    printf("%-*s  %17s  %17s", width, label, off, on);
    if (isfinite(ratio))
        printf("  %6.2f", ratio);
    putchar('\n');
    free(label);
    free(off);
    free(on);
}

static char *served_text(const struct setting_summary *setting)
{
    return text_format("%" PRIu64 " of %" PRIu64, setting->served, setting->reported);
}

static char *store_text(const struct setting_summary *setting)
{
    if (setting->served == 0)
        return text_format("%s", setting->store);
    return text_format("shmstore%s", setting->served < setting->reported ? " in part" : "");
}

static void print_service(const struct summary *summary, int width)
{
    const struct setting_summary *off = &summary->settings[OFF], *on = &summary->settings[ON];
    print_row(width, text_format("Ranks served by shmstore"), served_text(off), served_text(on),
              NAN);
    print_row(width, text_format("Store offered to the ranks"), store_text(off), store_text(on),
              NAN);
}

static void print_times(const struct summary *summary, int width)
{
    struct spread off = summary->settings[OFF].seconds, on = summary->settings[ON].seconds;
    print_row(width, text_format("Time to the end of %s", summary->call),
              text_format("%.3f s", off.median), text_format("%.3f s", on.median),
              off.median / on.median);
    if (summary->run_count > SETTINGS)
        print_row(width, text_format("  range"), text_format("%.3f to %.3f s", off.least, off.most),
                  text_format("%.3f to %.3f s", on.least, on.most), NAN);
}

static char *memory_text(double bytes)
{
    return isnan(bytes) ? text_format("-") : text_format("%.1f MiB", bytes / (1 << 20));
}

static void print_node(const struct node_summary *node, int width)
{
    char *label =
        text_format("  %s: %" PRIu64 " rank%s%s%s", node->host, node->ranks,
                    node->ranks == 1 ? "" : "s", node->server ? " + " : "", node->server ?: "");
    print_row(width, label, memory_text(node->bytes[OFF]), memory_text(node->bytes[ON]),
              node->bytes[OFF] / node->bytes[ON]);
}

static void print_paragraph(const char *text)
{
    putchar('\n');
    while (strlen(text) > LINE_WIDTH) {
        const char *space = memrchr(text, ' ', LINE_WIDTH + 1);
        if (!space)
            break;
        printf("%.*s\n", (int)(space - text), text);
        text = space + 1;
    }
    puts(text);
}

static void print_notes(const struct summary *summary)
{
    json_object *notes = notes_on(summary);
    for (size_t i = 0; i < json_object_array_length(notes); i++) {
        json_object *note = json_object_array_get_idx(notes, i);
        print_paragraph(json_object_get_string(json_object_object_get(note, "text")));
    }
    json_object_put(notes);
}

void print_comparison_table(const struct summary *summary)
{
    int width = label_width(summary);
    size_t pairs = summary->run_count / SETTINGS;
    char *title = pairs == 1 ? text_format("One pair") : text_format("Medians of %zu pairs", pairs);
    printf("%-*s  %17s  %17s  %6s\n", width, title, "OFF", "ON", "OFF/ON");
    free(title);
    print_service(summary, width);
    print_times(summary, width);
    puts("Memory on each node");
    for (size_t i = 0; i < summary->node_count; i++)
        print_node(&summary->nodes[i], width);
    print_notes(summary);
}
