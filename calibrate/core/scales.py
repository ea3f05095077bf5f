"""The labels that a task allows."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from calibrate.core.errors import InputError
from calibrate.core.messages import msg

Task = Literal["binary", "graded", "pairwise"]

MAX_GRADES = 101


@dataclass(frozen=True)
class Scale:
    """A task and its labels, lowest first. For pairs, `a` is the high end."""

    task: Task
    labels: tuple[str, ...]

    @classmethod
    def parse(cls, text: "str | Scale") -> "Scale":
        """Read `binary`, `pairwise` or a range of grades such as `1-5`."""
        if isinstance(text, Scale):
            return text
        typed = str(text).strip().lower()
        if typed in ("binary", "pairwise"):
            return BINARY if typed == "binary" else PAIRWISE
        ends = re.fullmatch(r"(-?\d{1,6})\s*(?:[-–—~～－]|\.\.|to)\s*(-?\d{1,6})", typed)
        if ends is None or not 0 < int(ends[2]) - int(ends[1]) < MAX_GRADES:
            raise InputError(
                msg(
                    "'{text}' is not a scale. Write binary, pairwise, or the lowest and highest "
                    "grade, such as 1-5 (at most {most} grades).",
                    text=text,
                    most=MAX_GRADES,
                )
            )
        return cls("graded", tuple(str(grade) for grade in range(int(ends[1]), int(ends[2]) + 1)))

    def check_pass_at(self, pass_at: int | None, where: str) -> None:
        """Refuse a pass mark that does not divide this scale's grades in two."""
        if pass_at is None:
            return
        if self.task != "graded":
            raise InputError(
                msg(
                    "{where}: a pass mark needs grades, but the scale is {scale}. Give the scale "
                    "too, such as 1-5, or remove the pass mark.",
                    where=where,
                    scale=self,
                )
            )
        refuse_fractional_mark(pass_at)
        if str(pass_at) not in self.labels[1:]:
            low, high = self.labels[1], self.labels[-1]
            raise InputError(
                msg(
                    "{where}: a pass mark of {pass_at} does not divide the scale {scale}. Choose "
                    "from {low} to {high}.",
                    where=where,
                    pass_at=pass_at,
                    scale=self,
                    low=low,
                    high=high,
                )
            )

    def __str__(self) -> str:
        return f"{self.labels[0]}-{self.labels[-1]}" if self.task == "graded" else self.task


def refuse_fractional_mark(mark: object) -> object:
    """Grades are kept whole, so a mark such as 3.5 needs a word on the half points."""
    if isinstance(mark, float) and math.isfinite(mark) and not mark.is_integer():
        up = math.ceil(mark)
        raise InputError(
            msg(
                "A pass mark is a whole grade, and {mark:g} is not. Give {up}; decimals are "
                "rounded down. If {mark:g} itself passes, add `--label-word {mark:g}={up}` "
                "(`label_words` in a study or in Python). For a judge's decimal scores, use "
                "`--score-threshold`.",
                mark=mark,
                up=up,
            )
        )
    return mark


BINARY = Scale("binary", ("fail", "pass"))
PAIRWISE = Scale("pairwise", ("b", "tie", "a"))
