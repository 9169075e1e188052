# Questions about the reports of rank.c. These two take one report:

def nodes_with_pages: [.pages | to_entries[] | select(.value > 0) | .key];

# Each of these nodes holds at least half of an equal share, and no other node holds anything.
def interleaved_over($nodes):
    nodes_with_pages == $nodes and ([.pages[$nodes[]]] | min * 2 * length >= add);

# The rest take all reports of a job:

def last_round: (map(.round) | max) as $last | map(select(.round == $last));

def replicas: last_round | map(.segment) | unique | length;

def bound_to($nodes): all(.cpus == 1) and (map(.node) | unique) == $nodes;

def all_pages_local: all(nodes_with_pages == [.node]);

# Every rank has moved to a new segment at least once.
def outgrown: group_by(.rank) | all(map(.segment) | unique | length > 1);
