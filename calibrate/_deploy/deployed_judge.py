"""A judge that runs on unlabelled samples, with the same calls as when it was certified."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.clock import today
from calibrate.core.errors import InputError, NotCertifiedError
from calibrate.core.messages import joined, listed, msg
from calibrate.core.records import ConfidenceSource, Dataset, JudgeProfile, Verdicts
from calibrate.core.scales import Scale
from calibrate.core.scored_columns import ESCALATED, UNSURE_VERDICT
from calibrate.data.options import ReadOptions
from calibrate.data.schema.samples import read_samples
from calibrate.ensembles.model import flipped, settled
from calibrate.ensembles.recipe import Combination
from calibrate.ensembles.text_features import TEXT_COLUMNS
from calibrate.ensembles.voting import Trained, combine, settles_flips
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Sample
from calibrate.judges.registry import check_samples, profile_of
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.confidence import item_votes
from calibrate.metrics.items import decision_scale
from calibrate.rubrics.samples import require_columns
from calibrate.runner.calls import plan_calls
from calibrate.runner.runner import Runner
from calibrate.runner.store import Store
from calibrate.runner.verdict_frames import rows_of, verdict_frame
from calibrate.stats.shares import FAILED
from calibrate.stats.votes import Votes

_OVERRIDE = msg("To score all the same, with the output marked, pass --allow-uncertified.")

_COLUMNS = {
    "id": "str",
    "judge": "str",
    "verdict": "str",
    ESCALATED: "bool",
    "certified": "bool",
    "confidence": "float64",
    UNSURE_VERDICT: "str",
    "failure": "str",
    "explanation": "str",
}


def uniform_hash(ids: "pd.Series[str]", purpose: str) -> Floats:
    """A pseudo-random number on 0..1 for each id. It is a hash, so every run gets the same."""
    hashes = pd.util.hash_array(ids.to_numpy(object), hash_key=purpose.ljust(16), categorize=False)
    return hashes / 2.0**64


@dataclass(frozen=True)
class DeployedJudge:
    """A function from a DataFrame of samples to their verdicts. It pickles, and holds no key."""

    name: str
    asked: Mapping[str, JudgeConfig]
    """The judges that make calls: the judge itself, or the members of a combined one."""
    profiles: Mapping[str, JudgeProfile]
    combined: Mapping[str, Combination]
    sources: Mapping[str, Mapping[str, ConfidenceSource]]
    """For each combined judge, where each member's confidence comes from."""
    source: ConfidenceSource
    min_confidence: float
    """Zero where it runs on all items."""
    always_shown: tuple[str, ...]
    """The columns of its prompt that every tested item had, optional ones too."""
    never_shown: tuple[str, ...]
    """Those that none had. They are left out, so that the prompt is the one that was certified."""
    scale: Scale
    pass_at: int | None
    options: ReadOptions
    answered_by: Mapping[str, Sequence[str]]
    expires_on: date | None
    objections: tuple[str, ...]
    """Why it was not certified when it was loaded; empty if it was."""
    allow_uncertified: bool

    def __call__(self, samples: pd.DataFrame) -> pd.DataFrame:
        """A row for each sample, with its `verdict`, or else `escalated`. No reply is kept."""
        if samples.empty:
            return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
        clean = read_samples(samples, self.options)
        self.check(clean)
        with Store(None) as store, Runner(self.running, store) as runner:
            verdicts = ScoringRun(self, runner).judge(clean)
        return verdicts.set_axis(samples.index) if len(clean) == len(samples) else verdicts

    @property
    def asks_once(self) -> bool:
        """A certificate on all items describes one call, in a random order."""
        return not self.min_confidence and self.name in self.asked

    @property
    def running(self) -> list[JudgeConfig]:
        """The settings as the runner gets them. Probes are for certifying only."""
        once = {"swap": False, "repeats": 1} if self.asks_once else {}
        return [config.model_copy(update={"probes": (), **once}) for config in self.asked.values()]

    def always_asked(self, name: str) -> set[str]:
        """The judges within `name` that see every item."""
        if name in self.asked:
            return {name}
        combination = self.combined[name]
        first = combination.members[: 1 if combination.cascade else None]
        return set().union(*map(self.always_asked, first))

    def check(self, samples: pd.DataFrame) -> None:
        """Raise `InputError` if the samples lack what a judge needs."""
        for config in self.running:
            check_samples(config, samples)
        for each in self.combined.values():
            if isinstance(each, Trained) and each.fitted.reads_text:
                require_columns(samples, TEXT_COLUMNS, msg("The judge '{name}'", name=each.name))
        if absent := [name for name in self.always_shown if name not in samples]:
            raise InputError(
                msg(
                    "'{name}' was shown the column '{column}' when it was tested, and these "
                    "samples lack it. Add it, or certify the judge without it.",
                    name=self.name,
                    column=absent[0],
                )
            )

    def swapped(self, samples: pd.DataFrame) -> Flags:
        """Which items a judge that is asked once sees in reverse."""
        if not (self.asks_once and self.asked[self.name].swap):
            return np.zeros(len(samples), dtype=bool)
        return uniform_hash(samples["id"], "order") < 0.5

    def shown(self, samples: pd.DataFrame) -> list[Sample]:
        """The samples as the runner gets them."""
        rows = rows_of(samples.drop(columns=list(self.never_shown), errors="ignore"))
        if (swapped := self.swapped(samples)).any():
            config = self.asked[self.name].model_copy(update={"probes": (), "repeats": 1})
            for place in np.flatnonzero(swapped):
                [_, reverse] = plan_calls(config, [rows[place]])
                rows[place] = reverse.sample
        return rows


@dataclass
class _Replies:
    """One judge's calls on some items: their verdict codes, and their rows in `table`."""

    items: Ints
    codes: Ints
    table: pd.DataFrame
    table_rows: Ints


@dataclass
class ScoringRun:
    """A deployed judge with its runner. It judges one chunk of samples at a time."""

    deployed: DeployedJudge
    runner: Runner
    answered: Collection[str] = ()
    """The judges that were asked about every item beforehand."""
    objections: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # The function may be called long after it was loaded, and on another machine.
        deployed = self.deployed
        self.objections += deployed.objections
        if not self.objections and deployed.expires_on and deployed.expires_on <= today():
            self._add_objection(msg("Its certificate expired on {date}.", date=deployed.expires_on))
        for name, config in deployed.asked.items():
            if profile_of(config).configuration != deployed.profiles[name].configuration:
                self._add_objection(
                    msg(
                        "The rubric, code or server of '{name}' is not as it was loaded.", name=name
                    )
                )

    def judge(self, samples: pd.DataFrame) -> pd.DataFrame:
        """A row for each sample."""
        deployed, replies = self.deployed, list[_Replies]()
        votes = self._votes(
            deployed.name, deployed.source, samples, np.arange(len(samples)), replies
        )
        if settles_flips(deployed.combined.get(deployed.name)):
            votes = Votes(
                settled(votes, uniform_hash(samples["id"], "order") < 0.5), votes.confidence
            )
        labels = np.array(decision_scale(self._dataset(samples)).labels)
        verdict = pd.Series(labels[votes.codes]).mask(votes.codes == FAILED)
        sure = votes.sure(deployed.min_confidence)
        has_confidence = deployed.source != "agreement" or not deployed.asks_once
        columns = {
            "id": samples["id"].array,
            "judge": deployed.name,
            "verdict": verdict.where(sure),
            ESCALATED: ~sure,
            "certified": not self.objections,
            "confidence": np.minimum(votes.confidence, 1) if has_confidence else np.nan,
            UNSURE_VERDICT: verdict.mask(sure),
            **_explanations(replies, votes.codes),
        }
        return pd.DataFrame(columns).astype(_COLUMNS)

    def _votes(
        self,
        name: str,
        source: ConfidenceSource,
        samples: pd.DataFrame,
        items: Ints,
        replies: list[_Replies],
    ) -> Votes:
        deployed = self.deployed
        pairwise = deployed.scale.task == "pairwise"
        if name in deployed.combined:

            def ask(member: str, some: Ints) -> Votes:
                its_source = deployed.sources.get(name, {}).get(member, "agreement")
                return self._votes(member, its_source, samples, some, replies)

            votes = combine(deployed.combined[name], ask, samples, items, pairwise=pairwise)
            if source == "agreement":
                split = flipped(votes) & settles_flips(deployed.combined[name])
                return Votes(votes.codes, ((votes.codes != FAILED) & ~split).astype(float))
            return votes
        some, profile = samples.iloc[items], deployed.profiles[name]
        table = self._ask(name, some)
        [(_, calls)] = calls_by_judge(self._dataset(some), Verdicts(table, (profile,)))
        assert calls.table_rows is not None
        replies.append(_Replies(items, calls.codes, table, calls.table_rows))
        return item_votes(calls, profile, source, pairwise=pairwise)

    def _ask(self, name: str, samples: pd.DataFrame) -> pd.DataFrame:
        rows = self.deployed.shown(samples)
        if name not in self.answered:
            self.runner.ask(rows, [name])
            self.runner.raise_if_stopped()
        table = verdict_frame(self.runner.read(name, rows))
        self._check_models(name, table["model"].dropna().unique())
        if self.deployed.asks_once and self.deployed.scale.task == "pairwise":
            # The runner does not know that these pairs were reversed, so turn them back.
            swapped, verdict = self.deployed.swapped(samples), table["verdict"]
            table["verdict"] = verdict.mask(swapped, verdict.replace({"a": "b", "b": "a"}))
            table["score"] = table["score"].mask(swapped, 1 - table["score"])
        return table

    def _check_models(self, name: str, models: Iterable[str]) -> None:
        tested = self.deployed.answered_by.get(name)
        for model in models:
            if tested and model not in tested:
                self._add_objection(
                    msg(
                        "'{name}' was answered by {model}, not {tested}. If the server has "
                        "gone back since, score into a new folder, which asks afresh.",
                        name=name,
                        model=model,
                        tested=listed(tested),
                    )
                )

    def _add_objection(self, reason: str) -> None:
        if not self.deployed.allow_uncertified:
            raise refusal(self.deployed.name, [reason])
        if reason not in self.objections:
            self.objections.append(reason)

    def _dataset(self, samples: pd.DataFrame) -> Dataset:
        return Dataset(samples, pd.DataFrame(), self.deployed.scale, self.deployed.pass_at)


def refusal(judge: str, reasons: Sequence[str]) -> NotCertifiedError:
    lead = msg("'{judge}' may not run unattended:", judge=judge)
    return NotCertifiedError(joined(joined(lead, *reasons, by="\n - "), _OVERRIDE, by="\n"))


def _explanations(replies: Sequence[_Replies], verdicts: Ints) -> dict[str, "pd.Series[str]"]:
    """Each item's `failure` and `explanation`, from the last judge with the same outcome."""
    columns = {name: np.full(len(verdicts), None) for name in ("failure", "explanation")}
    for each in replies:
        same = each.codes == verdicts[each.items, None]
        found = same.any(axis=1)
        rows = each.table_rows[found, same[found].argmax(axis=1)]
        for name, cells in columns.items():
            cells[each.items[found]] = each.table[name].to_numpy(object)[rows]
    return {name: pd.Series(cells, dtype="str") for name, cells in columns.items()}
