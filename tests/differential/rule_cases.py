"""For each clause of each rule: a short history, hash's answer, an answer that the clause allows,
and wrong answers that are as close to it as possible. try-rules gives them to the judge.

In every case, ranks 0 and 1 of `job` run on node 0, and ranks 2 and 3 on node 1. Bars separate the
fields of a transcript's line."""

from collections.abc import Sequence
from dataclasses import dataclass

import any_rank_rules
import put_rules
import realm_rules
from rules import AS_WHEN_OFF, SAME, Clause, Outcome
from transcript import MISS


@dataclass
class Case:
    outcome: Clause | Outcome
    history: Sequence[str]
    get: str  # The process, the key and the directives of a get by job:0.
    hash: str
    allowed: str
    wrong: Sequence[str]
    releases: tuple[int, int] = (5, 5)  # The ranks' and the servers'.
    store: str = "shmstore"  # The caller's, at this get.


def text(value: str) -> str:
    return f'PMIX_STRING "{value}"'


def number(value: int) -> str:
    return f"PMIX_UINT32 {value}"


def listing(*values: str) -> str:
    return "|".join(["LIST", *(f"key|{text(value)}" for value in values)])


def put(rank: int, value: str, scope: str = "global") -> list[str]:
    return [f"put|job:{rank}|job:{rank}|key|{scope}|{text(value)}|{text(value)}|SUCCESS",
            f"commit|job:{rank}|SUCCESS"]


def store(rank: int, value: str) -> str:
    return f"store|job:0|job:{rank}|key|internal|{text(value)}|{text(value)}|SUCCESS"


def update(owner: str, key: str, value: str) -> str:
    return f"host|job:0|{owner}|{key}|internal|{text(value)}|{text(value)}|SUCCESS"


def realm(member: str, key: str, value: str) -> str:
    return f"realm|job:0|{member}|{key}|{text(value)}"


def asked(get: str) -> str:
    return f"get|job:0|{get}|{MISS}"


def registration(nspace: str, nodes: Sequence[int]) -> list[str]:
    """What node 0 registers, with a value of its own for every rank, node and app."""
    parts = [f"lone|host.job|{text(nspace)}",
             f"pmix.ssn.arr|pmix.session.id|{number(7)}|pmix.rm.name|{text('first')}"]
    for n in range(2):
        parts += [f"pmix.node.arr|pmix.hname|{text(f'node{n}')}|pmix.nodeid|{number(n)}"
                  f"|host.node|{text(f'{nspace} node {n}')}",
                  f"pmix.app.arr|pmix.appnum|{number(n)}|pmix.wdir|{text(f'{nspace} app {n}')}"]
    parts += [f"pmix.pdata|pmix.rank|PMIX_PROC_RANK {rank}|host.rank|{text(f'{nspace} {rank}')}"
              for rank in range(len(nodes))]
    return [*(f"register|job:0|{nspace}|{part}" for part in parts),
            "|".join(["maps|job:0", nspace, *map(str, nodes)])]


REGISTERED = registration("job", [0, 0, 1, 1])
SPAWNED = [*REGISTERED, *registration("other", [0, 1])]
COLLECT = "collect|job:0|SUCCESS|job:WILDCARD"
THREE_VERSIONS = [*put(2, "first"), *put(2, "second"), *put(2, "third"), *put(3, "rank 3's"),
                  COLLECT]
MOVED = [*put(2, "oldest"), *put(2, "old"), *put(3, "rank 3's"), "finish|job:2|SUCCESS",
         "start|job:2|0|5|5"]
NO_RANK_ASKED = asked("job:UNDEF|absent|immediate")

# Node 0 comes first in the map, but the host gives it the id 1, which is node 1's place there.
SHIFTED_IDS = [f"register|job:0|job|lone|pmix.nodeid|{number(1)}",
               f"register|job:0|job|lone|pmix.pmem|{number(64)}",
               f"register|job:0|job|pmix.pdata|pmix.rank|PMIX_PROC_RANK 2|pmix.nodeid|{number(2)}",
               "maps|job:0|job|0|0|1|1"]


def served_as(name: str) -> list[str]:
    """The server of node 0 has that host name, and the host gives its node the right id."""
    return [f"register|job:0|job|lone|launch.server|{text(name)}|pmix.nodeid|{number(0)}",
            "maps|job:0|job|0|0|1|1"]


CASES = [
    Case(realm_rules.lone_value_before_4_2,
         [*REGISTERED, realm("lone", "pmix.app.size", "lone"), "finish|job:0|SUCCESS",
          "start|job:1|0|3|4", "start|job:0|0|3|4"], "job:2|pmix.app.size|optional",
         releases=(3, 4), hash=MISS, allowed=text("lone"), wrong=[text("job app 0")]),
    Case(put_rules.put_in_unreadable_reply, [*put(2, "first"), *put(3, "rank 3's")],
         "job:2|key|plain", releases=(3, 4),
         hash=MISS, allowed=text("first"), wrong=[text("rank 3's")]),
    Case(realm_rules.stated_by_maps, served_as("host0"), "job:WILDCARD|pmix.lpeers|optional",
         hash=MISS, allowed=text("0,1"), wrong=[text("2,3"), text("0"), MISS]),
    Case(realm_rules.stated_by_maps, served_as("node0.rack0"),
         "job:WILDCARD|pmix.lpeers|node optional hostname=node1.rack1", releases=(7, 7),
         hash=MISS, allowed=text("2,3"), wrong=[text("0,1"), MISS]),
    Case(realm_rules.stated_by_maps, SHIFTED_IDS, "job:WILDCARD|pmix.lpeers|optional",
         hash=text("2,3"), allowed=text("0,1"), wrong=[text("2,3"), text("0"), MISS]),
    Case(realm_rules.stated_by_maps, SHIFTED_IDS,
         "job:WILDCARD|pmix.lldr|host node optional hostname=node1",
         hash=MISS, allowed="PMIX_PROC_RANK 2", wrong=["PMIX_PROC_RANK 0", number(2), MISS]),
    Case(realm_rules.stated_by_maps, SHIFTED_IDS, "job:WILDCARD|peers on node1|plain",
         hash=MISS, allowed="SUCCESS|job:2|job:3", wrong=["SUCCESS|job:0|job:1", "SUCCESS|job:2"]),
    Case(realm_rules.stated_by_maps, SHIFTED_IDS, "job:WILDCARD|pmix.lpeers|node optional nodeid=2",
         hash=MISS, allowed=text("2,3"), wrong=[text("0,1")]),
    Case(realm_rules.miss_of_node_without_ranks, SHIFTED_IDS, "job:WILDCARD|peers on nowhere|plain",
         releases=(5, 4), hash="SUCCESS|job:2|job:3", allowed=MISS, wrong=["SUCCESS|job:0|job:1"]),
    Case(realm_rules.other_key_of_mapped_node, SHIFTED_IDS,
         "job:WILDCARD|pmix.lpeers|node optional nodeid=0",
         hash=text("0,1"), allowed=MISS, wrong=[text("2,3")]),
    Case(realm_rules.other_key_of_mapped_node, SHIFTED_IDS, "job:2|pmix.pmem|optional",
         releases=(7, 7), hash=MISS, allowed="PMIX_ERR_DATA_VALUE_NOT_FOUND", wrong=[number(64)]),

    Case(put_rules.updated_by_host,
         [*REGISTERED, update("job:2", "host.rank", "old"), update("job:2", "host.rank", "new"),
          update("job:3", "host.rank", "rank 3's")],
         "job:2|host.rank|optional", hash=text("job 2"), allowed=text("new"),
         wrong=[text("old"), text("rank 3's"), text("job 2"), MISS]),

    Case(realm_rules.updated_member_value,
         [*REGISTERED, realm("node:1", "host.node", "old"), realm("node:1", "host.node", "new"),
          realm("node:0", "host.node", "node 0's"), realm("lone", "host.node", "lone")],
         "job:WILDCARD|host.node|node optional hostname=node1",
         hash=text("job node 1"), allowed=text("new"),
         wrong=[text("old"), text("node 0's"), text("lone"), text("job node 1"), MISS]),
    Case(realm_rules.updated_member_value,
         [*REGISTERED, realm("app:0", "pmix.wdir", "new"), realm("app:1", "pmix.wdir", "app 1's"),
          realm("lone", "pmix.wdir", "lone")],
         "job:WILDCARD|pmix.wdir|optional", hash=text("job app 0"), allowed=text("new"),
         wrong=[text("app 1's"), text("lone")]),
    Case(realm_rules.updated_member_value,
         [*REGISTERED, realm("session keys", "pmix.rm.name", "new"),
          realm("session", "pmix.rm.name", "hidden")],
         "job:WILDCARD|pmix.rm.name|optional", hash=text("first"), allowed=text("new"),
         wrong=[text("hidden"), text("first")]),
    Case(realm_rules.session_value_of_other_release,
         [*REGISTERED, realm("session", "pmix.rm.name", "second"),
          realm("session", "pmix.rm.name", "last")],
         "job:WILDCARD|pmix.rm.name|optional", releases=(7, 5),
         hash=text("last"), allowed=text("first"), wrong=[text("second"), MISS]),

    Case(realm_rules.value_before_misfiling,
         [*REGISTERED, asked("job:2|host.node|node immediate")], "job:WILDCARD|host.node|optional",
         hash=text("job node 1"), allowed=MISS, wrong=[text("job node 0")]),
    Case(realm_rules.value_before_misfiling,
         [*REGISTERED, asked("job:2|host.node|node immediate")],
         "job:WILDCARD|host.node|node optional",
         hash=text("job node 1"), allowed=text("job node 0"), wrong=[text("job app 0"), MISS]),
    Case(realm_rules.miss_of_node_array, [*SPAWNED, asked("other:0|absent|immediate")],
         "other:UNDEF|NULL|optional", hash="LIST|node1|SET 3#1", allowed="LIST",
         wrong=["LIST|node1|SET 3#2", "LIST|node0|SET 3#1"]),

    Case(put_rules.put_on_node, THREE_VERSIONS, "job:2|key|optional",
         hash=MISS, allowed=text("third"), wrong=[text("second"), text("rank 3's"), MISS]),
    Case(put_rules.registered_for_other_job, SPAWNED, "other:1|host.rank|immediate",
         hash=MISS, allowed=text("other 1"), wrong=[text("other 0"), text("job 1")]),
    Case(realm_rules.member_value_of_other_job, SPAWNED,
         "other:WILDCARD|pmix.lpeers|node immediate hostname=node1",
         hash=MISS, allowed=text("1"), wrong=[text("0"), text("2,3")]),

    Case(put_rules.newer_put, THREE_VERSIONS, "job:2|key|plain", hash=text("first"),
         allowed=text("third"), wrong=[text("second"), text("rank 3's"), text("first")]),

    Case(any_rank_rules.value_of_lowest_rank, THREE_VERSIONS, "job:UNDEF|key|optional",
         hash=MISS, allowed=text("third"), wrong=[text("second"), text("rank 3's")]),
    Case(any_rank_rules.value_of_lowest_rank, REGISTERED, "job:UNDEF|host.rank|optional",
         hash=text("job 3"), allowed=text("job 0"), wrong=[text("job 1"), MISS]),
    Case(any_rank_rules.value_of_lowest_rank, [*put(1, "rank 1's"), *put(0, "old"), *put(0, "own")],
         "job:UNDEF|key|optional",
         hash=text("rank 1's"), allowed=text("own"), wrong=[text("old"), MISS]),
    Case(any_rank_rules.values_of_every_rank, THREE_VERSIONS, "job:UNDEF|NULL|optional",
         hash=listing("first"), allowed=listing("third", "rank 3's"),
         wrong=[listing("second", "rank 3's"), listing("third"), listing("third", "third"),
                listing("thi", "rank 3's"), listing("third", "rank 3's", "rank 3's")]),
    Case(any_rank_rules.miss_of_remote_values,
         [*put(1, "for others", "remote"), *put(0, "own, for others", "remote"),
          "finish|job:0|SUCCESS", "start|job:0|0|5|5", asked("job:1|absent|refresh")],
         "job:UNDEF|key|optional",
         hash=text("for others"), allowed=MISS, wrong=[text("own, for others")]),
    Case(any_rank_rules.miss_of_job_value, [*REGISTERED, NO_RANK_ASKED],
         "job:UNDEF|host.job|optional", hash=text("job"), allowed=MISS, wrong=[text("job 0")]),
    Case(any_rank_rules.value_of_caller, [*REGISTERED, NO_RANK_ASKED], "job:0|host.rank|optional",
         hash=text("job 3"), allowed=text("job 0"), wrong=[text("job 1"), MISS]),

    Case(put_rules.kept_private_value,
         [*put(2, "put"), store(2, "old"), store(2, "kept"), store(3, "for rank 3")],
         "job:2|key|optional",
         hash=text("put"), allowed=text("kept"), wrong=[text("old"), text("for rank 3"), MISS]),

    Case(put_rules.refreshed_value, [*put(1, "old"), *put(1, "new"), store(1, "private")],
         "job:1|key|refresh", hash=text("private"), allowed=text("new"), wrong=[text("old"), MISS]),

    Case(put_rules.value_for_this_node,
         [*put(1, "old", "local"), *put(1, "new", "local"), *put(1, "older, for others", "remote"),
          *put(1, "for others", "remote")],
         "job:1|key|refresh", hash=text("for others"), allowed=text("new"),
         wrong=[text("old"), text("older, for others"), MISS]),
    Case(put_rules.value_for_this_node, [*put(1, "for others", "remote"), *put(2, "rank 2's")],
         "job:1|key|refresh", hash=text("for others"), allowed=MISS, wrong=[text("rank 2's")]),

    Case(put_rules.value_around_move, MOVED, "job:2|key|immediate", store="never",
         hash=MISS, allowed=text("old"), wrong=[text("oldest"), text("rank 3's")]),

    Case(put_rules.other_status_of_miss, SPAWNED, "other:WILDCARD|pmix.pmem|optional",
         hash=MISS, allowed="PMIX_ERR_DATA_VALUE_NOT_FOUND", wrong=["PMIX_ERR_BAD_PARAM"]),

    Case(put_rules.value_in_global_scope, [*put(1, "old"), *put(1, "new"), *put(2, "rank 2's")],
         "job:1|key|immediate scope=global", releases=(4, 4),
         hash="NO-VALUE", allowed=text("new"), wrong=[text("old"), text("rank 2's"), MISS]),

    Case(any_rank_rules.any_from_own_cache, THREE_VERSIONS, "job:UNDEF|key|optional", store="hash",
         hash=text("third"), allowed=text("rank 3's"), wrong=[text("second")]),

    # With shmstore off, libpmix's own store has given the allowed answer.
    Case(AS_WHEN_OFF, THREE_VERSIONS, "job:2|key|optional", store="ds21",
         hash=text("third"), allowed=text("first"), wrong=[text("second"), MISS]),

    # No rule applies to these: to the host, to a rank without a segment, and to a rank's own job.
    Case(SAME, THREE_VERSIONS, "job:2|key|host optional",
         hash=MISS, allowed=MISS, wrong=[text("third")]),
    Case(SAME, THREE_VERSIONS, "job:2|key|optional", store="never",
         hash=MISS, allowed=MISS, wrong=[text("third")]),
    Case(SAME, THREE_VERSIONS, "job:2|key|optional", store="hash",
         hash=text("third"), allowed=text("third"), wrong=[MISS, text("second")]),
    Case(SAME, REGISTERED, "job:2|host.rank|optional scope=local",
         hash=MISS, allowed=MISS, wrong=[text("job 2")]),
    Case(SAME, REGISTERED, "job:WILDCARD|pmix.lpeers|optional",
         hash=text("2,3"), allowed=text("2,3"), wrong=[text("0,1")]),
]
