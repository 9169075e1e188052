/* `shmstore disable` finds out which installations of PMIx are meant. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/locate.h"
#include "common/text.h"
#include "tools/child.h"
#include "tools/commands.h"
#include "tools/enablements.h"
#include "tools/installation.h"
#include "tools/libpmix.h"

static bool is_our_folder(const char *builds)
{
    char *ours = beside_loader(loader_beside_program(), BUILDS_FOLDER);
    char *real[] = {realpath(ours, NULL), realpath(builds, NULL)};
    bool same = real[0] && real[1] && strcmp(real[0], real[1]) == 0;
    free(real[0]);
    free(real[1]);
    free(ours);
    return same;
}

/* Release 0.2.0 has listed nothing. */
static bool leads_to_us(const char *where)
{
    struct installation pmix;
    if (installation_query(where, &pmix) != NULL)
        return false;
    char *loader = text_format("%s/" PLUGIN_FILE, pmix.plugin_folder);
    char *builds = beside_loader(loader, BUILDS_FOLDER);
    bool is_ours = *builds == '/' && is_our_folder(builds);
    free(builds);
    free(loader);
    return is_ours;
}

/* In a child, since a refusal ends the process. */
static int disable_one(const void *where)
{
    return disable_pmix(&(struct invocation){.pmix = where, .all = true});
}

/* A PMIx that another installation of shmstore serves is left alone. */
static int disable_all(const struct invocation *invocation)
{
    if (invocation->user || invocation->pmix)
        refuse_usage("--all does not go with --user or --pmix");
    struct enablements list = enablements_read();
    const char *own = libpmix_as_named();
    bool needs_own = leads_to_us(own), found = needs_own, failed = false;
    for (size_t i = 0; i < list.count; i++) {
        if (!is_our_folder(list.items[i].builds))
            continue;
        found = true;
        needs_own &= !is_same_installation(list.items[i].pmix, own);
        failed |= child_run(disable_one, list.items[i].pmix) != 0;
    }
    if (needs_own)
        failed |= child_run(disable_one, own) != 0;
    if (!found)
        puts("This shmstore is enabled for no PMIx on this machine.");
    free(list.items);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_disable(const struct invocation *invocation)
{
    return invocation->all ? disable_all(invocation) : disable_pmix(invocation);
}
