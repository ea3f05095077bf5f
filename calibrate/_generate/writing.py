"""Write questions and check them, round after round, until there are enough or the tries end."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle, islice
from typing import NamedTuple

import pandas as pd

from calibrate._generate.corpus import Corpus
from calibrate._generate.filters import Draft, flaw, reply_fields
from calibrate._generate.groups import linked
from calibrate._generate.prompts import (
    ANGLES,
    VERDICTS,
    Kind,
    Task,
    checking_prompt,
    writing_prompt,
)
from calibrate.data.importers.cases import digest
from calibrate.data.schema.generated import QUESTION_BY_MODEL
from calibrate.judges.chat.client import Prompt
from calibrate.runner.free_text import Written

TRIES_PER_QUESTION = 3
_MIX: tuple[Kind, ...] = (
    "one_passage",
    "two_passages",
    "unanswerable",
    "one_passage",
    "one_passage",
)
_SEARCHED = 4
_NO_ANSWER = "The documents do not answer this question."
_NO_ANSWER_IN_CHINESE = "文档中没有这个问题的答案。"


class Dropped(NamedTuple):
    reason: str
    question_type: str
    source: str
    text: str
    """The question, or else what came in its place."""


@dataclass
class Writing:
    corpus: Corpus
    count: int
    kept: list[Draft] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    to_write: list[Task] = field(default_factory=list)
    """The tasks of the round in hand, until their replies are there."""

    @property
    def tries(self) -> int:
        return len(self.kept) + len(self.dropped)

    @property
    def planned(self) -> Counter[Kind]:
        return Counter(islice(cycle(_MIX), self.count))

    def run(self, ask: Callable[[Sequence[Prompt]], list[Written]]) -> None:
        """Each round follows from the replies before it alone, so a rerun retraces its steps."""
        planned = self.planned
        harder: dict[Kind, Iterator[Task]] = {
            kind: islice(self._tasks(kind), TRIES_PER_QUESTION * planned[kind])
            for kind in ("two_passages", "unanswerable")
        }
        plain = self._tasks("one_passage")
        while True:
            have = Counter(draft.task.kind for draft in self.kept)
            # Questions on one passage take the place of the kinds that have run out.
            due = chain(*(islice(harder[k], planned[k] - have[k]) for k in harder), plain)
            room = min(self.count - len(self.kept), TRIES_PER_QUESTION * self.count - self.tries)
            if not (tasks := list(islice(due, room))):
                return
            self.to_write = tasks
            replies = ask([writing_prompt(task) for task in tasks])
            self.to_write = []
            drafts = self._drafts(tasks, replies)
            checks = [self.check_of(draft) for draft in drafts]
            for draft, check, reply in zip(drafts, checks, ask(checks), strict=True):
                self._settle(draft, check, reply)

    def check_of(self, draft: Draft) -> Prompt:
        """An unanswerable question is held against the likeliest passages of all the documents."""
        passages = list(draft.task.passages)
        if draft.task.kind == "unanswerable":
            passages = [*dict.fromkeys(passages + self.corpus.nearest(draft.question, _SEARCHED))]
        return checking_prompt(draft.task, passages, draft.question, draft.reference)

    def samples(self, model: str) -> pd.DataFrame:
        groups = linked([[one.group for one in draft.task.passages] for draft in self.kept])
        rows = []
        for draft, group in zip(self.kept, groups, strict=True):
            task = draft.task
            texts = [] if task.kind == "unanswerable" else [one.text for one in task.passages]
            no_answer = _NO_ANSWER_IN_CHINESE if task.language == "zh" else _NO_ANSWER
            row = {
                "id": f"q-{digest(draft.question)}",
                "question": draft.question,
                "reference": draft.reference or no_answer,
                "source_passages": texts,
                "source": _source(task),
                "group": " + ".join(group),
                "question_type": task.kind,
                "language": task.language,
                QUESTION_BY_MODEL: model,
            }
            # Recall compares whole texts, so passages that were cut here would never be found.
            if all(document.as_indexed for document in self.corpus.documents):
                row["relevant_contexts"] = texts
            rows.append(row)
        # The ids are hashes, so any first part of the file is a fair sample of it.
        return pd.DataFrame(sorted(rows, key=lambda row: str(row["id"])))

    def _tasks(self, kind: Kind) -> Iterator[Task]:
        passages = self.corpus.passages
        # The passages are dealt out among the kinds, so that together they reach the most groups.
        order = sorted(range(len(passages)), key=lambda place: _MIX[place % len(_MIX)] != kind)
        for lap in range(len(ANGLES)):
            singles = ((passages[place],) for place in order)
            for turn, shown in enumerate(
                self.corpus.pairs(order) if kind == "two_passages" else singles
            ):
                yield Task(kind, shown, (turn + lap) % len(ANGLES))

    def _drafts(self, tasks: Sequence[Task], replies: Sequence[Written]) -> list[Draft]:
        drafts: list[Draft] = []
        for task, reply in zip(tasks, replies, strict=True):
            shown = "\n".join(passage.text for passage in task.passages)
            fields = None if reply.failure else reply_fields(reply.text, task.keys, shown)
            if fields is None:
                self._drop(reply.failure or "unreadable", task, reply.text)
                continue
            draft = Draft(task, fields["question"], fields.get("reference", ""))
            if reason := flaw(draft, chain(self.kept, drafts)):
                self._drop(reason, task, draft.question)
            else:
                drafts.append(draft)
        return drafts

    def _settle(self, draft: Draft, check: Prompt, reply: Written) -> None:
        fields = None if reply.failure else reply_fields(reply.text, ["verdict"], check.user)
        verdict = fields["verdict"].lower().replace(" ", "_") if fields else ""
        good, *bad = VERDICTS[draft.task.kind]
        if verdict == good:
            self.kept.append(draft)
        else:
            reason = verdict if verdict in bad else reply.failure or "unreadable"
            self._drop(reason, draft.task, reply.text if reason == "error" else draft.question)

    def _drop(self, reason: str, task: Task, text: str) -> None:
        reason = "unreadable" if reason == "missing" else reason
        self.dropped.append(Dropped(reason, task.kind, _source(task), text))


def _source(task: Task) -> str:
    return " + ".join(sorted({passage.document.name for passage in task.passages}))
