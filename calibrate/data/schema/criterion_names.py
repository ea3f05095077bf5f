"""Which of several criteria a row, a column of labels or a judge's name is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from calibrate.core.criteria import check_folder_names
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.column_names import SAMPLES, column_key, keys_of
from calibrate.data.schema.label_notes import NOTE_KEYS
from calibrate.data.words import plain

_PERSON = "human|expert|manual|gold|rater|annotator|reviewer|label|人工|专家|标注员|标注|标签"
_MARKS = re.compile(rf"(?:{_PERSON}|r?\d+|[a-d]| )*")
"""What may stand beside a criterion's name in the header of people's labels."""
_WORD = re.compile(r"[a-z]+|\d+|[^\W\d_a-z]")
"""Chinese has no spaces, so there each character is a word."""
_STEM = 6
"""`relevant`, `relevance` and `relevancy` agree in this many letters."""


@dataclass(frozen=True)
class Criterion:
    name: str
    rubric: str | None = None
    """Its rubric's name, by which tables may know it too. Unset if another criterion shares it."""
    columns: tuple[str, ...] = ()
    """The columns that the user names for its labels."""
    own_file: bool = False
    """Whether no other criterion reads its labels file, which then need not name it."""

    @property
    def names(self) -> list[str]:
        return [self.name, *([self.rubric] if self.rubric else [])]


@dataclass(frozen=True)
class Among:
    """The criterion that is being read, and all of those that the tables hold."""

    own: Criterion
    every: tuple[Criterion, ...]

    def named(self, cell: str) -> Criterion | None:
        """The criterion that a cell of a `criterion` column names."""
        by_key = {column_key(each.rubric): each for each in self.every if each.rubric}
        by_key |= {column_key(each.name): each for each in self.every}
        return by_key.get(column_key(cell))

    def label_columns(self, headers: Iterable[str]) -> list[str]:
        """Such as `faithful`, `human_faithful`, or `faithful_1` and `faithful_2`."""
        marks = {header: self._marks(header, self.own) for header in headers}
        found = [header for header, beside in marks.items() if beside is not None]
        # Beside `human_faithfulness`, a bare `faithfulness` is a tool's score.
        people = [header for header in found if re.search(_PERSON, str(marks[header]))]
        return people or [header for header in found if not marks[header]] or found

    def every_label_column(self, headers: Sequence[str]) -> list[str]:
        """What no judge may see."""
        named = {column_key(column) for each in self.every for column in each.columns}
        found = [header for header in headers if column_key(header) in named]
        for each in self.every:
            found += [] if each.columns else Among(each, self.every).label_columns(headers)
        return list(dict.fromkeys(found))

    def judge_in(self, name: str) -> tuple[Criterion, str] | None:
        """The criterion that a name such as `gpt_faithful` holds, and the judge: `gpt`."""
        found = [
            ((span[1] - span[0], exact), each, span)
            for each in self.every
            for known in each.names
            for exact in (True, False)
            if (span := find_words(known, name, exact=exact))
        ]
        # `context_relevance` is not `relevance`, where the study has both.
        best = [each for each in found if each[0] == max(fit for fit, _, _ in found)]
        if len({criterion for _, criterion, _ in best}) != 1:
            return None
        _, criterion, (start, end) = best[0]
        rest = (part.strip(" _-./:：()（）[]") for part in (name[:start], name[end:]))
        return criterion, "_".join(filter(None, rest)) or name

    def _marks(self, header: str, criterion: Criterion) -> str | None:
        """What the header has beside the criterion's name; None if it is no column of labels."""
        if column_key(header) == column_key(criterion.name):
            return ""
        if self.named(header) or not (span := find_words(criterion.name, header, exact=True)):
            return None
        beside = _words(f"{header[: span[0]]} {header[span[1] :]}")
        longer = self.judge_in(header)
        return beside if _MARKS.fullmatch(beside) and longer and longer[0] == criterion else None


def _words(text: str) -> str:
    """Letters stay apart, so that `faithful_ab` is no rater's column."""
    words = re.sub(r"[\W_]+", " ", plain(text)).split()
    return " ".join("?" if re.fullmatch("[a-d]{2,}", word) else word for word in words)


def without_marks(header: str) -> str:
    """The criterion that a column of people's labels would be about."""
    mark = rf"(?<![a-z])(?:{_PERSON})(?![a-z])|(?:人工|专家|标注员|标注|标签)"
    name = re.sub(r"[\s_-]*(?:\d+|[\s_-][a-d])$", "", re.sub(mark, "", header, flags=re.IGNORECASE))
    return name.strip(" _-./:：()（）[]")


def find_words(name: str, text: str, *, exact: bool) -> tuple[int, int] | None:
    """Where the words of `name` stand in `text`, in a row."""

    def words(whole: str) -> list[re.Match[str]]:
        return list(_WORD.finditer("".join(plain(each)[:1] or " " for each in whole)))

    length = None if exact else _STEM
    wanted, found = [word[0][:length] for word in words(name)], words(text)
    for start in range(len(found) if wanted else 0):
        part = found[start : start + len(wanted)]
        if [word[0][:length] for word in part] == wanted:
            return part[0].start(), part[-1].end()
    return None


def check_names(names: Sequence[str], where: str) -> None:
    check_folder_names(names, where)
    for name in names:
        if column_key(name) in keys_of(SAMPLES) | NOTE_KEYS:
            raise InputError(
                msg(
                    "{where}: '{name}' is a column of the samples or the labels, so it cannot "
                    "name a criterion too. Choose another name.",
                    where=where,
                    name=name,
                )
            )
