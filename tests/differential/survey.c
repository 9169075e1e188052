#include "tests/differential/survey.h"

#include "tests/differential/ask.h"
#include "tests/differential/keys.h"
#include "tests/differential/turns.h"

static const struct block cache_blocks[] = {
    {"optional", RANK, KEY_CHANGING | KEY_OTHER, 500},
    {"optional", ANYONE, KEY_ANY, 100},
    {"optional=bare", ANYONE, KEY_ANY, 10},
    {"optional=required", ANYONE, KEY_ANY, 10},
    {"optional nb", ANYONE, KEY_ANY, 10},
    {"optional timeout unknown", ANYONE, KEY_ANY, 10},
    {"optional static", ANYONE, KEY_ANY, 10},
    {"optional pointer", ANYONE, KEY_ANY, 10},
    {"optional static", RANK | WILDCARD, KEY_ANY, 20},
    {"optional pointer", RANK | WILDCARD, KEY_ANY, 10},
    {"optional scope=local", ANYONE, KEY_ANY, 10},
    {"optional scope=remote", ANYONE, KEY_ANY, 10},
    {"optional scope=global", ANYONE, KEY_ANY, 10},
    {"optional scope=internal", ANYONE, KEY_ANY, 10},
    {"optional colour=1", ANYONE, KEY_OTHER, 100},
    {"optional colour=2", ANYONE, KEY_ANY, 10},
    {"job optional", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"node optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"node=false optional", ANYONE, KEY_HOST, 10},
    {"node optional hostname=node0", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"optional hostname=node1 node", ANYONE, KEY_HOST, 10},
    {"node optional hostname=nowhere", ANYONE, KEY_HOST, 10},
    {"optional hostname=node1", ANYONE, KEY_HOST, 10},
    {"node optional nodeid=1", ANYONE, KEY_HOST, 10},
    {"node optional nodeid=99", ANYONE, KEY_HOST, 10},
    {"optional nodeid=0", ANYONE, KEY_HOST, 10},
    {"app optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"app optional appnum=1", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"app optional appnum=99", ANYONE, KEY_HOST, 10},
    {"optional appnum=0", ANYONE, KEY_HOST, 10},
    {"session optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"optional session", ANYONE, KEY_HOST, 10},
    {"session optional sessionid=ours", ANYONE, KEY_HOST, 10},
    {"session optional sessionid=99", ANYONE, KEY_HOST, 10},
};

static const struct block node_blocks[] = {
    {"immediate", RANK | WILDCARD, KEY_ANY, 20},
    {"immediate static", RANK | WILDCARD, KEY_ANY, 3},
    {"immediate pointer", RANK | WILDCARD, KEY_ANY, 3},
    {"immediate nb", RANK | WILDCARD, KEY_ANY, 5},
    {"immediate colour=1", RANK, KEY_OTHER, 20},
    {"plain", WILDCARD, KEY_HOST | KEY_OTHER, 100},
    {"node immediate hostname=node1", WILDCARD, KEY_HOST, 20},
    {"app immediate appnum=1", WILDCARD, KEY_HOST, 20},
    {"session immediate", WILDCARD, KEY_HOST, 20},
};

static const struct block cluster_blocks[] = {
    {"plain", RANK, KEY_ANY, 20},
    {"nb", RANK, KEY_ANY, 5},
    {"optional=false timeout", RANK, KEY_ANY, 5},
};

static const struct block refreshing_blocks[] = {
    {"refresh", RANK, KEY_CHANGING, 20},
    {"refresh optional", RANK | WILDCARD, KEY_CHANGING, 10},
    {"optional", RANK, KEY_CHANGING, 500},
};

static const struct block odd_blocks[] = {
    {"immediate scope=local", RANK, KEY_CHANGING, 20},
    {"immediate scope=remote", RANK, KEY_CHANGING, 20},
    {"immediate scope=global", RANK, KEY_CHANGING, 100},
    {"immediate", ODD, KEY_ANY, 20},
};

static const struct block brief_blocks[] = {
    {"optional", RANK, KEY_CHANGING, 700},
    {"optional", ANYONE, KEY_ANY, 15},
    {"immediate", RANK | WILDCARD, KEY_CHANGING | KEY_HOST, 5},
    {"plain", RANK, KEY_ANY, 5},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 100},
    {"app optional", RANK | WILDCARD, KEY_UPDATED, 20},
    {"immediate colour=1", RANK, KEY_WITH_QUALIFIERS, 200},
};

static const struct block plain_blocks[] = {
    {"optional", RANK, KEY_CHANGING, 1000},
    {"optional", RANK | WILDCARD, KEY_TYPED | KEY_HOST, 150},
    {"plain", RANK, KEY_CHANGING | KEY_TYPED, 100},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 100},
    {"app optional", WILDCARD, KEY_HOST, 100},
};

/* No put is refreshed here, so that a refresh of another key cannot be made up for. */
static const struct block registered_refresh_blocks[] = {
    {"refresh immediate", RANK, KEY_HOST, 30},
    {"refresh optional", RANK | WILDCARD, KEY_HOST, 10},
    {"refresh optional node hostname=node1", RANK | WILDCARD, KEY_UPDATED, 30},
    {"refresh optional app", RANK | WILDCARD, KEY_UPDATED, 30},
    {"refresh optional session", RANK | WILDCARD, KEY_UPDATED, 30},
};

static const struct block qualified_blocks[] = {
    {"optional", RANK, KEY_WITH_QUALIFIERS, 500},
    {"optional colour=1", ANYONE, KEY_WITH_QUALIFIERS, 500},
    {"optional colour=2", RANK, KEY_WITH_QUALIFIERS, 500},
    {"optional shape=2", RANK, KEY_WITH_QUALIFIERS, 500},
    {"colour=2 optional shape=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"shape=1 colour=2 optional nb", RANK, KEY_WITH_QUALIFIERS, 500},
    {"shape=1 colour=1 optional", RANK, KEY_WITH_QUALIFIERS, 500},
    {"immediate shape=2 colour=1 size=big", RANK, KEY_WITH_QUALIFIERS, 300},
    {"immediate colour=2 shape=2", RANK, KEY_WITH_QUALIFIERS, 300},
    {"optional", RANK, KEY_OTHER, 200},
};

static const struct block qualified_refresh_blocks[] = {
    {"refresh immediate colour=2", RANK, KEY_WITH_QUALIFIERS, 300},
    {"refresh optional shape=2 colour=1", RANK, KEY_WITH_QUALIFIERS, 300},
};

static const struct block update_blocks[] = {
    {"optional", ANYONE, KEY_UPDATED, 500},
    {"immediate", RANK | WILDCARD, KEY_UPDATED, 50},
    {"node optional", RANK | WILDCARD, KEY_UPDATED, 200},
    {"node optional hostname=node0", WILDCARD, KEY_UPDATED, 1000},
    {"node optional hostname=node1", WILDCARD, KEY_UPDATED, 1000},
    {"node optional hostname=node9", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"node optional nodeid=1", WILDCARD, KEY_UPDATED, 1000},
    {"node optional nodeid=9", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"app optional", RANK | WILDCARD, KEY_UPDATED, 200},
    {"app optional appnum=1", WILDCARD, KEY_UPDATED, 1000},
    {"session optional", WILDCARD, KEY_UPDATED, 1000},
    {"app optional unknown appnum=1", WILDCARD, KEY_UPDATED, 300},
    {"session optional unknown", WILDCARD, KEY_UPDATED, 300},
};

static const struct block registration_blocks[] = {
    {"optional", RANK | WILDCARD, KEY_HOST, 150},
    {"optional", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"immediate", RANK | WILDCARD, KEY_HOST, 5},
    {"node optional", RANK, KEY_HOST, 10},
    {"app optional", RANK, KEY_HOST, 10},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=node2", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=alias1", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=other2", WILDCARD, KEY_HOST, 200},
    {"node optional nodeid=1", WILDCARD, KEY_HOST, 200},
    {"node optional nodeid=3", WILDCARD, KEY_HOST, 200},
};

static const struct block host_blocks[] = {
    {"host optional", RANK | WILDCARD, KEY_HOST, 25},
    {"host optional", ANYONE, KEY_HOST | KEY_OTHER, 5},
    {"host optional", RANK, KEY_CHANGING, 10},
    {"host optional colour=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"host optional shape=2 colour=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"host node optional", RANK, KEY_HOST, 5},
    {"host app optional", RANK, KEY_HOST, 5},
    {"host node optional hostname=node1", WILDCARD, KEY_HOST, 60},
    {"host node optional hostname=other2", WILDCARD, KEY_HOST, 60},
    {"host node optional nodeid=3", WILDCARD, KEY_HOST, 60},
};

static const struct block overflow_blocks[] = {
    {"optional", RANK | WILDCARD, KEY_OVERFLOWING | KEY_OF_SOME_PUTS, 1000},
    {"optional colour=1", RANK, KEY_WITH_QUALIFIERS, 1000},
    {"node optional hostname=node0", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"node optional hostname=node1", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"node optional hostname=node2", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"app optional appnum=0", WILDCARD, KEY_OVERFLOWING, 1000},
    {"app optional appnum=1", WILDCARD, KEY_OVERFLOWING, 1000},
};

static const struct block host_overflow_blocks[] = {
    {"host optional", RANK | WILDCARD, KEY_OVERFLOWING | KEY_OF_SOME_PUTS, 1000},
    {"host optional colour=1", RANK, KEY_WITH_QUALIFIERS, 1000},
    {"host node optional hostname=node0", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"host node optional hostname=node1", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"host node optional hostname=node2", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"host app optional appnum=0", WILDCARD, KEY_OVERFLOWING, 1000},
    {"host app optional appnum=1", WILDCARD, KEY_OVERFLOWING, 1000},
};

static const struct block some_puts_blocks[] = {
    {"plain", RANK, KEY_OF_SOME_PUTS, 1000},
    {"immediate colour=1", RANK, KEY_WITH_QUALIFIERS, 1000},
};

static const struct block some_refresh_blocks[] = {
    {"refresh", RANK, KEY_OF_SOME_PUTS, 1000},
    {"optional colour=1", RANK, KEY_WITH_QUALIFIERS, 1000},
};

static const struct block session_blocks[] = {
    {"optional", WILDCARD, KEY_OF_SESSION, 1000},
    {"optional", RANK, KEY_OF_SESSION, 200},
    {"session optional", WILDCARD, KEY_OF_SESSION, 1000},
    {"session optional sessionid=ours", WILDCARD, KEY_OF_SESSION, 1000},
    {"session optional unknown", WILDCARD, KEY_OF_SESSION, 500},
    {"host optional", WILDCARD, KEY_OF_SESSION, 500},
    {"host session optional sessionid=ours", WILDCARD, KEY_OF_SESSION, 500},
};

static const struct block maps_blocks[] = {
    {"optional", RANK | WILDCARD, KEY_FROM_MAPS, 1000},
    {"node optional hostname=node0", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"node optional hostname=node1", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"node optional hostname=node2", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"node optional hostname=node3", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
};

static const struct block host_maps_blocks[] = {
    {"host optional", RANK | WILDCARD, KEY_FROM_MAPS, 1000},
    {"host node optional hostname=node0", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"host node optional hostname=node1", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"host node optional hostname=node2", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
    {"host node optional hostname=node3", WILDCARD, KEY_FROM_MAPS | KEY_OF_NEW_NODE, 1000},
};

static const struct block names_blocks[] = {
    {"node optional hostname=node1.rack1", WILDCARD, KEY_HOST, 1000},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 1000},
    {"node optional hostname=host1", WILDCARD, KEY_HOST, 1000},
    {"node optional hostname=alias1", WILDCARD, KEY_HOST, 1000},
    {"node optional nodeid=1", WILDCARD, KEY_HOST, 1000},
    {"optional", WILDCARD, KEY_HOST, 1000},
};

static const struct block host_names_blocks[] = {
    {"host node optional hostname=node1.rack1", WILDCARD, KEY_HOST, 1000},
    {"host node optional hostname=node1", WILDCARD, KEY_HOST, 1000},
    {"host node optional hostname=host1", WILDCARD, KEY_HOST, 1000},
    {"host node optional hostname=alias1", WILDCARD, KEY_HOST, 1000},
    {"host node optional nodeid=1", WILDCARD, KEY_HOST, 1000},
    {"host optional", WILDCARD, KEY_HOST, 1000},
};

void survey_cache(unsigned roles)
{
    survey(cache_blocks, COUNT(cache_blocks), roles);
}

void survey_node(unsigned roles)
{
    survey_cache(roles);
    survey(node_blocks, COUNT(node_blocks), roles);
}

void survey_cluster(unsigned roles)
{
    survey_node(roles);
    survey(cluster_blocks, COUNT(cluster_blocks), roles);
}

void survey_refreshing(unsigned roles)
{
    survey(refreshing_blocks, COUNT(refreshing_blocks), roles);
}

void survey_odd_requests(unsigned roles)
{
    survey(odd_blocks, COUNT(odd_blocks), roles);
}

void survey_briefly(unsigned roles)
{
    survey(brief_blocks, COUNT(brief_blocks), roles);
}

void survey_plainly(unsigned roles)
{
    survey(plain_blocks, COUNT(plain_blocks), roles);
}

void survey_refreshing_registered_keys(unsigned roles)
{
    survey(registered_refresh_blocks, COUNT(registered_refresh_blocks), roles);
}

void survey_qualified(unsigned roles)
{
    survey(qualified_blocks, COUNT(qualified_blocks), roles);
}

void survey_refreshing_qualified(unsigned roles)
{
    survey(qualified_refresh_blocks, COUNT(qualified_refresh_blocks), roles);
    survey_qualified(roles);
}

void survey_updates(unsigned roles)
{
    survey(update_blocks, COUNT(update_blocks), roles);
}

void survey_registration(unsigned roles)
{
    survey(registration_blocks, COUNT(registration_blocks), roles);
    resolve(false);
}

void survey_host(unsigned roles)
{
    survey(host_blocks, COUNT(host_blocks), roles);
    resolve(true);
}

void fetch_bulk(unsigned number)
{
    uint32_t size = process_count(PARENT), first = next_random() % size;
    for (uint32_t i = 0; i < size; i++)
        ask_plainly(proc_of(PARENT, (first + i) % size), bulk_keys[number]);
}

void survey_other_job(unsigned roles)
{
    enum role other = roles & ~scenario.role;
    for (pmix_rank_t rank = 0; rank < process_count(other); rank++)
        ask_plainly(proc_of(other, rank), KEY_FOR_OTHER_JOB);
}

void survey_overflowing_keys(unsigned roles)
{
    survey(overflow_blocks, COUNT(overflow_blocks), roles);
}

void survey_overflowing_keys_on_host(unsigned roles)
{
    survey(host_overflow_blocks, COUNT(host_overflow_blocks), roles);
}

void survey_some_puts(unsigned roles)
{
    survey(some_puts_blocks, COUNT(some_puts_blocks), roles);
}

void survey_refreshing_some_puts(unsigned roles)
{
    survey(some_refresh_blocks, COUNT(some_refresh_blocks), roles);
}

void survey_session(unsigned roles)
{
    survey(session_blocks, COUNT(session_blocks), roles);
}

void survey_maps(unsigned roles)
{
    survey(maps_blocks, COUNT(maps_blocks), roles);
}

void survey_maps_on_host(unsigned roles)
{
    survey(host_maps_blocks, COUNT(host_maps_blocks), roles);
}

void survey_names(unsigned roles)
{
    survey(names_blocks, COUNT(names_blocks), roles);
}

void survey_names_on_host(unsigned roles)
{
    survey(host_names_blocks, COUNT(host_names_blocks), roles);
}
