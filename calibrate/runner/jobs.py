"""One judge's part in a run: its calls, their keys, and how it stands."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Sample
from calibrate.judges.registry import build_judge, profile_of
from calibrate.rubrics.rubric import load_rubric
from calibrate.runner.calls import Call, plan_calls
from calibrate.runner.cost import Usage
from calibrate.runner.store import reply_key


@dataclass(frozen=True)
class Progress:
    """How far one judge is with the items in hand. Stored replies count as done."""

    judge: str
    done: int
    total: int


ProgressCallback = Callable[[Progress], None]


class Planned(NamedTuple):
    call: Call
    request: Json
    key: str


@dataclass
class Seen:
    """What the replies that were read add up to."""

    usage: Usage
    oldest: float | None = None
    models: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    failures: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each kind of failure, how many there were and the first one's cause."""


class Job:
    def __init__(self, config: JudgeConfig, round_name: str | None) -> None:
        self.config = config
        self.rubric = load_rubric(config.rubric, config.language)
        self.judge = build_judge(config, self.rubric)
        # Taken now: a file that is edited while the run lasts is not what was tested.
        self.profile = profile_of(config, self.rubric)
        self.seen = Seen(Usage(config))
        self.stopped_by: Exception | None = None
        self.new_replies = 0
        self._round_name = round_name

    def plan(self, rows: Iterable[Sample]) -> Iterator[Planned]:
        """Each call with its request, made one at a time so that memory stays flat."""
        for call in plan_calls(self.config, self.rubric, rows):
            request = self.judge.request(call.sample)
            key = reply_key(self.judge.endpoint, request, call.repeat, self._round_name)
            yield Planned(call, request, key)

    def count_calls(self, rows: Iterable[Sample]) -> int:
        return sum(1 for _ in plan_calls(self.config, self.rubric, rows))
