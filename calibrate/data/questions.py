"""Everything that is unclear about the tables, asked in one round."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from calibrate.core.errors import InputError, UnclearError
from calibrate.core.messages import joined, msg
from calibrate.core.scales import Scale
from calibrate.data.options import ReadOptions
from calibrate.data.words import plain

T = TypeVar("T")

MAX_WORDS = 12
"""More unknown words than this are free text, and no vocabulary."""
_MAX_QUESTIONS = 12
_LONGEST_WORD = 40
_LIKELY = {
    "": r"unsure|unknown|unclear|skip|n/?a$|tbd|\?|不确定|待定|无法判断|跳过|存疑",
    "fail": r"part|poor|not |non|un|minor|major|部分|不|未|中$|差|劣",
    "pass": r"great|excellent|perfect|fine|full|完全正确|优|優|良",
}
_TO_FILL_IN = {"binary": "PASS_OR_FAIL", "pairwise": "A_B_OR_TIE", "graded": "GRADE"}


def in_one_round(read: Callable[[ReadOptions], T], options: ReadOptions) -> T:
    """What `read` gives. Where it has a question, read on under an assumption to find the rest."""
    problems: list[str] = []
    flags: list[str] = []
    while len(problems) < _MAX_QUESTIONS:
        try:
            found = read(options)
        except InputError as error:
            if not problems and not isinstance(error, UnclearError):
                raise
            if str(error) in problems:
                break
            problems.append(str(error))
            if not isinstance(error, UnclearError):
                break
            flags += error.flags
            if not error.assumed:
                break
            more = {key: {**getattr(options, key), **new} for key, new in error.assumed.items()}
            options = options.model_copy(update=more)
        else:
            if not problems:
                return found
            break
    raise UnclearError(joined(*problems, by="\n"), flags)


def about_columns(message: str, **likely: str) -> UnclearError:
    """A question about columns, with the likeliest answer for each of our names."""
    flags = [word for ours, theirs in likely.items() for word in ("--column", f"{ours}={theirs}")]
    return UnclearError(message, flags, {"columns": likely})


def about_words(message: str, unknown: Sequence[str], scale: Scale) -> UnclearError:
    """A question about words that are no labels, with a flag for each."""
    if not (flags := word_flags(unknown, scale)):
        return UnclearError(message)
    assumed = {"label_words": dict.fromkeys(unknown, scale.labels[-1])}
    return UnclearError(
        msg("{message} For these: `{flags}`.", message=message, flags=shlex.join(flags)),
        flags,
        assumed,
    )


def word_flags(unknown: Sequence[str], scale: Scale) -> list[str]:
    """Meanings are suggested from the words alone, never from what would agree best."""
    if len(unknown) > MAX_WORDS or any(len(w) > _LONGEST_WORD or "=" in w for w in unknown):
        return []
    meanings: Iterable[str] = _LIKELY if scale.task == "binary" else [""]
    flags = []
    for word in unknown:
        likely = (meaning for meaning in meanings if re.match(_LIKELY[meaning], plain(word)))
        flags += ["--label-word", f"{word}={next(likely, _TO_FILL_IN[scale.task])}"]
    return flags
