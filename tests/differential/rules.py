"""When shmstore's answer is right. docs/answers.md gives these rules in words, and rule_cases.py
must have an answer that each clause allows and one that it does not."""

from collections.abc import Callable, Container
from typing import NamedTuple, Optional

import any_rank_rules
import put_rules
import realm_rules
from question import Question
from realms import REALM_OF_KEY
from transcript import Store, content_of

# A clause names the answers that it allows in place of hash's.
Clause = Callable[[Question], Container[str]]

RULES: dict[str, tuple[Clause, ...]] = {
    "maps": (realm_rules.stated_by_maps, realm_rules.other_key_of_mapped_node,
             realm_rules.miss_of_node_without_ranks),
    "host-update": (put_rules.updated_by_host,),
    "realm-update": (realm_rules.updated_member_value, realm_rules.session_value_of_other_release,
                     realm_rules.lone_value_before_4_2),
    "wrong-realm": (realm_rules.value_before_misfiling, realm_rules.miss_of_node_array),
    "found": (put_rules.put_on_node, put_rules.put_in_unreadable_reply,
              put_rules.registered_for_other_job, realm_rules.member_value_of_other_job),
    "newer": (put_rules.newer_put,),
    "any-rank": (any_rank_rules.value_of_lowest_rank, any_rank_rules.values_of_every_rank,
                 any_rank_rules.miss_of_remote_values, any_rank_rules.miss_of_job_value,
                 any_rank_rules.value_of_caller),
    "private-kept": (put_rules.kept_private_value,),
    "refreshed": (put_rules.refreshed_value,),
    "remote-hidden": (put_rules.value_for_this_node,),
    "before-move": (put_rules.value_around_move,),
    "other-miss": (put_rules.other_status_of_miss,),
    "has-value": (put_rules.value_in_global_scope,),
    "fallback": (any_rank_rules.any_from_own_cache,),
}


class Outcome(NamedTuple):
    name: str
    clause: Optional[Clause] = None

    @staticmethod
    def wrong(reason: str) -> "Outcome":
        return Outcome(f"WRONG: {reason}")

    @property
    def is_wrong(self) -> bool:
        return self.name.startswith("WRONG: ")


SAME = Outcome("same")
AS_WHEN_OFF = Outcome("as-when-off")


def is_stale(q: Question, answer: str) -> bool:
    get = q.get
    if q.store is not Store.SEGMENT or answer in q.private_values(get.owner):
        return False
    if answer in realm_rules.lone_value_before_4_2(q):
        return False
    if not get.has("refresh") and answer in realm_rules.superseded_member_values(q):
        return True
    if len(q.history) == 0 or q.version_on_node(get.owner) <= q.history.newest(answer):
        return False
    # Other gets may look elsewhere than where the value is.
    return q.is_plain and (not q.history.is_from_host or (
        not q.is_about_other_job and get.proc == get.owner and not get.qualifiers
        and not get.has("refresh") and get.key not in REALM_OF_KEY))


def outcome_of(q: Question, actual: str, is_same: bool) -> Outcome:
    answer = content_of(actual)
    if (truth := realm_rules.demanded_by_maps(q)) and answer not in truth:
        return Outcome.wrong("contradicts the maps")
    if not q.get.has("host") and is_stale(q, answer):
        return Outcome.wrong("older than what the node has")
    if is_same:
        return SAME
    if q.get.has("host"):
        names, fault = ["maps"], "the host's get differs"
    elif q.store is Store.HASH:
        names, fault = ["before-move"], "differs without the plugin"
    else:
        names, fault = list(RULES), "differs from hash"
    for name in names:
        for clause in RULES[name]:
            if answer in clause(q):
                return Outcome(name, clause)
    return Outcome.wrong(fault)
