"""What passes between the layers. Judges and statistics meet only in these types."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict

from calibrate.core.messages import msg
from calibrate.core.model_names import names_a_model
from calibrate.core.scales import Scale

if TYPE_CHECKING:
    import pandas as pd

    from calibrate.core.label_queue import Between, Look

FailureKind = Literal["missing", "unreadable", "truncated", "refused", "error"]
FAILURE_KINDS: tuple[FailureKind, ...] = get_args(FailureKind)
FAILURE_WORDS = {
    "missing": msg("missing"),
    "unreadable": msg("unreadable"),
    "truncated": msg("truncated"),
    "refused": msg("refused"),
    "error": msg("error"),
}

Order = Literal["ab", "ba"]
ORDERS: tuple[Order, ...] = get_args(Order)

ConfidenceSource = Literal["confidence", "score", "agreement"]
"""What tells how sure a judge is: its stated confidence, its score, or how far its calls agree."""

EARLIER_TURNS = "earlier_turns"
"""The samples' column of what was said before the question: a list such as `user: Hello`."""

VERDICT_COLUMNS = (
    "id",  # text; the id of a sample
    "judge",  # text
    "order",  # "ab" or "ba"
    "repeat",  # whole number, 0 where none is given
    "verdict",  # a label of the judge's scale; pairs name the stored answer in either order
    "score",  # float; decides only in a row with no verdict and no failure
    "confidence",  # float in 0..1
    "failure",  # a FailureKind; set exactly when the row gives neither verdict nor score
    "model",  # the model that really answered
    "explanation",
    "details",  # JSON text: {"parts": [{"text", "verdict"}, ...], "measures": {name: number}}
    "probe",  # absent on plain rows; "NAME", "NAME:control" for its baseline, "planted:KIND"
    "probe_side",  # pairs: the stored answer that the probe edited, "a" or "b"
)
"""Every verdict table in memory has these columns. What is absent is pandas' missing value."""

UNNAMED_CRITERION = "label"
"""The criterion of labels that say nothing of their question, so it may be any."""

ALONE, SAME_TEXT = "(alone) ", "(same text) "
"""How the names begin of the groups that we make: of one item, and of items that repeat."""


def groups_given(samples: "pd.DataFrame") -> bool:
    """Whether the samples came with groups of their own."""
    return "group" in samples and not samples["group"].str.startswith((ALONE, SAME_TEXT)).all()


@dataclass(frozen=True)
class Dataset:
    """Samples with their human labels."""

    samples: "pd.DataFrame"
    """A row for each item, labelled or not, on a RangeIndex. `id` is unique text. Where present,
    `contexts` and `reference` hold lists of text, which may be packed: iterate them, or call
    `unpacked`. `split` holds `dev` or `test` in every row, and `group` text in every row. Other
    columns are text, or missing."""
    labels: "pd.DataFrame"
    """`id`, `rater`, `label`, all text: one row for each item and rater, on `scale`."""
    scale: Scale
    pass_at: int | None = None
    warnings: tuple[str, ...] = ()
    criterion: str = UNNAMED_CRITERION
    """What people were asked: the criterion that the labels record, or else their column's name.
    A file of older labels has `UNNAMED_CRITERION` until labels that record one are added to it."""
    criterion_recorded: bool = False
    other_criteria: tuple[str, ...] = field(default=(), kw_only=True)
    """The other questions that people answered about the same samples."""
    judged: "pd.DataFrame | None" = None
    """`id` and `judged`: the fingerprint of the text that was labelled, where labels have one."""
    queues: frozenset[str] = frozenset()
    """The names of the queues that chose some of the labels, which mean nothing without them."""
    between_ids: frozenset[str] = frozenset()
    """The items that were labelled because two judges, or two rounds, differ on them."""
    skipped: frozenset[str] = frozenset()
    """The items that a rater marked as skipped, and that nobody labelled."""
    look: "Look | None" = None
    """The queue by which the test items were drawn. Unset, they are a plain random sample."""
    comments: "pd.DataFrame | None" = field(default=None, kw_only=True)
    """`id`, `label` and `comment`, for the labels that have one. It is not stored."""
    sources: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """For each of our columns, the header that it was read from. It is not stored."""

    @property
    def between(self) -> "Between | None":
        """Set if the test items were drawn only where two judges, or two rounds, differ."""
        return self.look.queue.between if self.look else None

    @property
    def labelled_samples(self) -> "pd.DataFrame":
        # As objects, since `isin` on Arrow text is many times slower.
        return self.samples[self.samples["id"].astype(object).isin(self.labels["id"])]


class Usage(BaseModel):
    """What a judge's replies took. A cost is None where prices or token counts are lacking."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    cost_per_1000: float | None = None
    """Of 1,000 verdicts, at list prices. A combined judge has this alone."""
    latency: float | None = None
    """The median seconds of a call."""


@dataclass(frozen=True)
class JudgeProfile:
    """What the statistics and the certificate need to know about one judge."""

    name: str
    scale: Scale
    pass_at: int | None = None
    """On the judge's own scale. Unset, the labels' pass mark holds if the scales are equal."""
    score_threshold: float = 0.5
    model: str | None = None
    own_names: tuple[str, ...] = ()
    """Generator names that also mean this judge's model."""
    family: str | None = None
    factors: Mapping[str, Any] = field(default_factory=dict)
    """The axes of its grid, such as `model`, `rubric`, `scale` and `reasoning_first`."""
    configuration: Mapping[str, Any] = field(default_factory=dict)
    """As JSON, everything that can change a verdict and nothing else. Never a key."""
    usage: Usage | None = None
    stopped_after: frozenset[str] | None = None
    """The ids that it saw, if it was stopped early as hopeless."""
    asked_on: str | None = None
    """The ISO date of its oldest reply. Reading old replies again does not renew a certificate."""
    asked_between: tuple[float, float] | None = None
    """The Unix times of its oldest and newest replies. The first release kept neither."""
    retires_on: str | None = None
    """The ISO date on which its provider retires the model, where that is stated."""
    warnings: tuple[str, ...] = ()
    answered_by: tuple[str, ...] = ()
    """The models named in its replies, which an alias or a function would hide."""
    planted: tuple[str, ...] = ()
    """The kinds of fault that it was to be shown. They are no part of its configuration."""

    @property
    def cost_per_1000(self) -> float | None:
        return self.usage.cost_per_1000 if self.usage else None

    @property
    def recorded(self) -> bool:
        """Whether its verdicts came from a table, and not from calls made here."""
        return bool(self.configuration.get("recorded"))

    @property
    def lower_is_better(self) -> bool:
        """Whether its scores pass from the threshold down."""
        return bool(self.configuration.get("lower_is_better"))

    def upright(self, scores: Any) -> Any:
        """Scores of which the higher is the better, with the same threshold. Its own inverse."""
        return 2 * self.score_threshold - scores if self.lower_is_better else scores

    @property
    def model_names(self) -> list[str]:
        """Every name for its own model; none if the model is not known."""
        names = (self.model, *self.own_names, *self.answered_by)
        return [name for name in names if name and names_a_model(name)]


@dataclass(frozen=True)
class Verdicts:
    """A verdict table, in `VERDICT_COLUMNS`, and the judges in it."""

    table: "pd.DataFrame"
    judges: tuple[JudgeProfile, ...]
    warnings: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """As in `Dataset`."""

    def renamed(self, names: Mapping[str, str]) -> "Verdicts":
        judges = tuple(replace(judge, name=names[judge.name]) for judge in self.judges)
        return replace(
            self, table=self.table.assign(judge=self.table["judge"].map(names)), judges=judges
        )


@dataclass(frozen=True)
class History:
    """Earlier tries on the same test items, which the error budget must also cover."""

    other_judges: int = 0
    """Judge configurations scored on these items that are not in the study now."""
    looks: int = 1
    """How often the judges were tested on other labels or in a recent round, this time too."""
    round: str | None = None
    """The name of the round in which the judges were asked afresh."""
    dev_only: bool = False
    """Whether these are the dev items alone, on which nothing can be certified."""
    planned_looks: int | None = None
    """The policy's `looks` before any result was seen. Unset, the policy is taken at its word."""
    eased: tuple[tuple[str, Any, Any], ...] = ()
    """Each key in which the policy asks less than it first did, with its value then and now."""


def columns_read(dataset: Dataset, verdicts: Verdicts) -> str:
    """Which column was taken for what, such as `label=expert, score=ragas`."""
    taken = [(ours, theirs) for ours, theirs in dataset.sources.items() if ours != "file"]
    taken += [(ours, verdicts.sources.get(ours, "")) for ours in ("verdict", "score", "rows")]
    return ", ".join(f"{ours}={theirs}" for ours, theirs in taken if theirs)
