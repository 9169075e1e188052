#include "tools/check/root.h"

#include "common/text.h"
#include "tools/plugin_trust.h"

static void report(struct findings *findings, const struct distrust *distrust)
{
    findings_add(findings, UNTRUSTED_PLUGIN,
                 text_format("A root server, such as Slurm's, does not load the plugin: %s.",
                             distrust->cause),
                 "As root, " CURE_UNTRUSTED_PLUGIN ".");
}

bool check_root_would_load(struct findings *problems, const char *libpmix, const char *file)
{
    struct distrust distrust;
    if (judge_path(file, owner_of_libpmix(libpmix), &distrust) == PATH_TRUSTED)
        return true;
    if (!findings_have(problems, UNTRUSTED_PLUGIN))
        report(problems, &distrust);
    return false;
}

bool check_may_load(struct check_result *result, const char *file)
{
    return !can_be_root() || check_root_would_load(&result->problems, result->libpmix, file);
}

void check_trust(struct check_result *result, struct findings *findings)
{
    struct distrust distrust;
    if (result->location.plugin && !findings_have(&result->problems, UNTRUSTED_PLUGIN) &&
        distrusts_plugin(result->location.plugin, owner_of_libpmix(result->libpmix), &distrust))
        report(findings, &distrust);
}
