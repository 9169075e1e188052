"""Compares the three transcripts of one scenario, and reports on every answer of shmstore's."""

from collections import Counter
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, Optional

from model import Model
from question import Question
from rules import AS_WHEN_OFF, RULES, Outcome, outcome_of
from transcript import (ALL_KEYS, MISS, Get, Store, Stores, entries_of, lines_of, nspace_of,
                        rank_of)


class Runs(NamedTuple):
    """A line or an answer from each run. The names are those of the runs' folders."""

    hash: str
    direct: str
    plain: str  # With direct_get=0.

    def __str__(self) -> str:
        text = f"    hash         {self.hash}\n    shmstore     {self.direct}"
        return text if self.plain == self.direct else f"{text}\n    direct_get=0 {self.plain}"


class RunsDiverge(Exception):
    """The runs did not make the same calls, so that no later line can be compared."""


class Judge:
    def __init__(self, folder: Path, shown_rule: Optional[str], show_all: bool) -> None:
        self.folder = folder
        self.stores = {run: Stores(folder / run) for run in ("direct", "plain")}
        self.lines_when_off = lines_of(folder / "off/transcript")
        self.step = 0
        self.shown_rule = shown_rule
        self.show_all = show_all
        self.model = Model()
        self.survey = "before any survey"
        self.gets = 0
        self.outcomes: Counter[Outcome] = Counter()
        self.segment_read_at: dict[tuple[str, str], int] = {}  # For each (run, caller).
        self.kinds_shown: set[tuple[object, ...]] = set()

    def is_as_when_off(self, get: Get, lines: Runs) -> bool:
        """libpmix's own shared stores differ from hash in their own ways, which are not ours."""
        return (get.caller in self.stores["direct"].builtin
                and self.lines_when_off[get.line - 1:get.line] == [lines.direct] == [lines.plain])

    def read_line(self, number: int, lines: Runs) -> None:
        if lines.hash.startswith("get\t"):
            self.read_get(number, lines)
            return
        if len(set(lines)) > 1:
            raise RunsDiverge
        fields = lines.hash.split("\t")
        if fields[0] == "step":
            self.step, self.survey = int(fields[1]), fields[2]
        else:
            self.model.replay(number, fields)

    def read_get(self, number: int, lines: Runs) -> None:
        _, caller, proc, key, directives, answer = lines.hash.split("\t", 5)
        call = lines.hash.removesuffix(answer)
        if not (lines.direct.startswith(call) and lines.plain.startswith(call)):
            raise RunsDiverge
        answers = Runs(answer, lines.direct[len(call):], lines.plain[len(call):])
        owner = self.model.aliases.get((caller, proc), proc)
        get = Get(number, caller, proc, owner, key, directives)
        self.gets += 1
        self.model.replay_get(get)
        for run, stores in self.stores.items():
            if stores.store_of(caller, self.step) is Store.SEGMENT:
                self.segment_read_at[run, caller] = number
        if self.is_as_when_off(get, lines):
            self.outcomes[AS_WHEN_OFF] += 1
        elif key != ALL_KEYS or not self.judge_lists(get, answers):
            self.judge(get, answers)

    def judge_lists(self, get: Get, answers: Runs) -> bool:
        """Judges entry by entry. Gives False if one of the answers is no list."""
        # For another job, hash on PMIx 4 can lose the whole list. Each entry then counts as missed.
        if (self.model.rank_major <= 4 and answers.hash in ("NO-VALUE", "NO-MEM")
                and nspace_of(get.owner) != nspace_of(get.caller)
                and answers.direct != answers.hash):
            answers = answers._replace(hash=MISS)
        parsed = (entries_of(answer, get.has("session"), self.model.qualified_key_of)
                  for answer in answers)
        lists = [entries for entries in parsed if entries is not None]
        if len(lists) < len(answers):
            return False
        for key in sorted(set().union(*lists)):
            self.judge(replace(get, key=key, in_list=True),
                       Runs(*(entries.get(key, MISS) for entries in lists)))
        return True

    def question_in(self, run: str, get: Get, expected: str) -> Question:
        read_at = max(self.segment_read_at.get((run, get.caller), 0),
                      self.model.started_at[get.caller])
        return Question(self.model, get, expected,
                        self.stores[run].store_of(get.caller, self.step), read_at)

    def outcome_of(self, get: Get, answers: Runs) -> Outcome:
        direct = self.question_in("direct", get, answers.hash)
        outcome = outcome_of(direct, answers.direct, answers.direct == answers.hash)
        if Store.FALLEN_BACK not in (direct.store,
                                     self.stores["plain"].store_of(get.caller, self.step)):
            is_same = answers.direct == answers.plain
            return outcome if is_same else Outcome.wrong("depends on direct_get")
        # The two runs need not lose their segments at the same moment.
        plain = self.question_in("plain", get, answers.hash)
        other = outcome_of(plain, answers.plain, answers.plain == answers.hash)
        return other if other.is_wrong else outcome

    def judge(self, get: Get, answers: Runs) -> None:
        # PMIx 7 takes this value for a deletion, of which the ranks learn at no fixed moment.
        if get.key == "undefined" and self.model.server_major >= 7:
            return
        outcome = self.outcome_of(get, answers)
        self.outcomes[outcome] += 1
        if outcome.is_wrong or outcome.name == self.shown_rule:
            kind = (outcome, self.relation(get), answers.hash == MISS, answers.direct == MISS,
                    get.in_list)
            if self.show_all or kind not in self.kinds_shown:
                self.kinds_shown.add(kind)
                self.show(outcome, get, answers)

    def relation(self, get: Get) -> str:
        if get.owner == get.caller:
            return "itself"
        if get.owner not in self.model.node_of:
            return {"WILDCARD": "a job", "UNDEF": "any rank"}.get(rank_of(get.owner), "no rank")
        place = "local" if self.model.are_neighbours(get.caller, get.owner) else "remote"
        same_job = nspace_of(get.owner) == nspace_of(get.caller)
        return f"a {place} rank" + ("" if same_job else " of another job")

    def show(self, outcome: Outcome, get: Get, answers: Runs) -> None:
        key = f"all keys, among them {get.key}" if get.in_list else get.key
        print(outcome.name)
        print(f"    line {get.line}, {self.survey}: {get.caller} asks {get.proc}"
              f" ({self.relation(get)}) for {key} [{get.directives}]")
        print(answers)
        for run, stores in self.stores.items():
            if (store := stores.store_of(get.caller, self.step)) is not Store.SEGMENT:
                print(f"    In the {run} run, the caller {store.value}.")
        if private := self.model.private_value(get.caller, get.owner, get.key):
            print(f"    private      {private.value} (line {private.line})")
        question = self.question_in("direct", get, answers.hash)
        for number, version in enumerate(question.history.versions, 1):
            note = ", on the node" if number == question.version_on_node(get.owner) else ""
            print(f"    version {number:<4} {version.value} (line {version.line}{note})")
        for name, clauses in RULES.items():
            for allowed in (clause(question) for clause in clauses):
                for value in sorted(allowed) if isinstance(allowed, set) else ():
                    print(f"    allowed      {value} ({name})")
        print()

    def read_transcripts(self) -> None:
        columns = (lines_of(self.folder / run / "transcript") for run in Runs._fields)
        for number, lines in enumerate(zip_longest(*columns, fillvalue="(the end)"), 1):
            try:
                self.read_line(number, Runs(*lines))
            except RunsDiverge:
                print(f"The runs diverge at line {number}, {self.survey}:\n{Runs(*lines)}")
                self.outcomes[Outcome.wrong("the runs diverge")] += 1
                return

    def summarize(self) -> bool:
        """Prints a count of each outcome, and gives True if all is well."""
        wrong = sum(count for outcome, count in self.outcomes.items() if outcome.is_wrong)
        names = Counter(outcome.name for outcome in self.outcomes.elements())
        for name, count in names.most_common():
            print(f"{count:8} {name}")
        print(f"{self.gets} gets, {wrong} wrong")
        return self.gets > 0 and wrong == 0
