"""Items of a study that are handed out together, and asking its judges in order to choose them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from calibrate._run.asking import ask_together
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.runner.run_state import ProgressCallback, RunOptions


@dataclass(frozen=True)
class Batch:
    dataset: Dataset
    ids: list[str]
    mark: str
    summary: str
    warnings: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    """Those that need the labels, if not all do."""


@dataclass(frozen=True)
class Asking:
    """How the judges are asked, where a batch needs their verdicts."""

    progress: ProgressCallback | None
    notify: Callable[[str], None]
    told: set[str] = field(default_factory=set)
    """What `notify` has heard, which need not be said again."""

    def _tell(self, message: str) -> None:
        self.told.add(message)
        self.notify(message)

    def about(self, plan: RunPlan, round_name: str | None = None) -> tuple[Verdicts, Outage]:
        return self.about_each([plan], round_name)[0]

    def about_each(
        self, plans: Sequence[RunPlan], round_name: str | None = None
    ) -> list[tuple[Verdicts, Outage]]:
        if rows := max((len(plan.rows) for plan in plans if plan.asked), default=0):
            self.notify(
                msg(
                    "The judges first see {count:,} samples. Stored replies are reused.", count=rows
                )
            )
        return ask_together(plans, RunOptions(round=round_name, progress=self.progress), self._tell)

    def in_full(self, plan: RunPlan, round_name: str | None) -> Verdicts:
        """A call with no reply would look like a difference, so none may be missing."""
        verdicts, outage = self.about(plan, round_name)
        if outage.errors:
            raise outage.stop()
        return verdicts
