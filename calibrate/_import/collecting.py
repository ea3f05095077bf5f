"""Read exports into the scratch database."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from calibrate._import.assembly import step_of, trace_sample
from calibrate._import.roles import role_of
from calibrate._import.scratch import Scratch
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import EARLIER_TURNS
from calibrate.data.importers.cases import case_sample, said, text, verdict_row
from calibrate.data.importers.export_files import export_records, read_record
from calibrate.data.importers.traces import Case, Role, Score, Span
from calibrate.data.options import ReadOptions


@dataclass
class Collector:
    scratch: Scratch
    options: ReadOptions
    named: Mapping[str, Role]
    tools: dict[str, None] = field(default_factory=dict)
    names: Counter[tuple[Role, str, bool]] = field(default_factory=Counter)
    """The scores of each role and name, and whether the tool recorded that role."""
    columns: set[str] = field(default_factory=set)
    """Those that some sample fills."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The traces that lack a readable `question`, `answer` or `contexts`."""

    def read(self, path: Path) -> None:
        for number, record in enumerate(export_records(path, self.options), 1):
            where = msg("{path}, record {number}", path=path, number=number)
            export, parts = read_record(record, where)
            self.tools[export.tool] = None
            for part in parts:
                if isinstance(part, Case):
                    item = self._add_sample(case_sample(part), part.time)
                    for score in part.scores if item else ():
                        self._add_score(score, item)
                elif isinstance(part, Span):
                    if not (trace := text(part.trace)) or not text(part.id):
                        raise InputError(
                            msg(
                                "{where}: its id or its trace's is blank. Export both.", where=where
                            )
                        )
                    self.scratch.add_step(trace, part.start, step_of(part, self.options))
                else:
                    self._add_score(part, part.trace)

    def assemble(self) -> None:
        for trace, start, steps in self.scratch.traces():
            if any(step.get("cut_off") for step in steps):
                self.left_out["contexts"] += 1
            else:
                self._add_sample({"id": trace, **trace_sample(steps)}, start)

    def _add_sample(self, sample: dict[str, Any], start: Any) -> str | None:
        if lacking := next((key for key in ("question", "answer") if sample[key] is None), None):
            self.left_out[lacking] += 1
            return None
        self.columns.update(name for name, cell in sample.items() if cell)
        item = self.scratch.add_sample(sample, start)
        if item != sample["id"] or sample[EARLIER_TURNS]:
            self.columns.add("group")
        return item

    def _add_score(self, score: Score, trace: Any) -> None:
        role, name = role_of(score, self.named), text(score.name) or "unnamed"
        word, number = said(score)
        if role == "verdict":
            row = verdict_row(score) | {"judge": name}
        elif word or number:
            row = {"rater": text(score.by), "label": word or number, "criterion": name}
            row["comment"] = text(score.comment)
        else:
            return
        self.names[role, name, score.sure] += 1
        self.scratch.add_score(trace, score.span, role, score.time, row)
