#include "tools/enablements.h"

#include <err.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/json.h"
#include "common/site_files.h"
#include "common/text.h"
#include "tools/installation.h"
#include "tools/replace_file.h"

struct enablements enablements_read(void)
{
    struct enablements list = {.path = text_format("%s/shmstore-enabled.json", machine_folder())};
    if (access(list.path, R_OK) != 0) {
        list.fault = errno != ENOENT ? strerror(errno) : NULL;
        return list;
    }
    json_object *array = json_object_from_file(list.path); /* it holds the items' texts */
    if (!json_object_is_type(array, json_type_array)) {
        list.fault = "it is damaged";
        return list;
    }
    list.count = json_object_array_length(array);
    list.items = calloc(list.count + 1, sizeof(*list.items));
    if (!list.items)
        errx(EXIT_FAILURE, "out of memory");
    for (size_t i = 0; i < list.count; i++) {
        json_object *item = json_object_array_get_idx(array, i);
        list.items[i] = (struct enablement){
            json_text_in(item, "pmix") ?: "", json_text_in(item, "builds") ?: "",
            json_object_get_boolean(json_object_object_get(item, "launcher"))};
    }
    return list;
}

bool enablements_have(const struct enablements *list, const char *pmix)
{
    for (size_t i = 0; i < list->count; i++)
        if (is_same_installation(list->items[i].pmix, pmix))
            return true;
    return false;
}

static void append(json_object *array, const struct enablement *item)
{
    json_object *json = json_append(array, json_new_object());
    json_set(json, "pmix", json_string(item->pmix));
    json_set(json, "builds", json_string(item->builds));
    json_set(json, "launcher", json_boolean(item->has_launcher));
}

static bool is_equal(const struct enablement *a, const struct enablement *b)
{
    return strcmp(a->pmix, b->pmix) == 0 && strcmp(a->builds, b->builds) == 0 &&
           a->has_launcher == b->has_launcher;
}

static bool write_list(const char *path, json_object *array)
{
    if (json_object_array_length(array) == 0)
        return unlink(path) == 0;
    char *text =
        text_format("%s\n", json_object_to_json_string_ext(
                                array, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE));
    bool written = replace_file(path, text, strlen(text), machine_folder());
    free(text);
    return written;
}

bool enablements_update(const char *pmix, const struct enablement *item)
{
    struct enablements list = enablements_read();
    json_object *array = json_new_array();
    struct enablement next = item ? *item : (struct enablement){0};
    bool differs = item != NULL;
    for (const struct enablement *each = list.items; each < list.items + list.count; each++) {
        if (!is_same_installation(each->pmix, pmix)) {
            append(array, each);
            continue;
        }
        /* Enabling it again after an update must not hide that its build is missing. */
        next.has_launcher |= each->has_launcher;
        differs = !item || !is_equal(each, &next);
    }
    if (item)
        append(array, &next);
    bool changed = differs && write_list(list.path, array);
    if (changed)
        printf(item ? "Listed %s in %s.\n" : "Removed %s from %s.\n", pmix, list.path);
    else if (differs)
        printf("Could not update %s (%m), from which 'shmstore check' learns what is meant to be "
               "on.\n",
               list.path);
    json_object_put(array);
    free(list.items);
    return changed;
}
