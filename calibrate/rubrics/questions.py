"""Whether judges, raters and each language of a rubric all ask the same question."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from calibrate.core.messages import Message, listed, msg
from calibrate.core.records import UNNAMED_CRITERION, Dataset, JudgeProfile
from calibrate.data.words import plain
from calibrate.rubrics.rubric import Rubric, built_in_names, load_rubric
from calibrate.rubrics.rubric_file import Language, RubricFile

_SAYS_NOTHING = re.compile(r"v?\d+|human|label|is|rubric|en|zh")
_STEM = 6
"""`relevant` and `relevance` agree in this many letters."""


def other_question_warnings(dataset: Dataset, judges: Sequence[JudgeProfile]) -> Iterator[Message]:
    """Where a judge's rubric is known, and is not the one that the labels answer."""
    criterion = dataset.criterion
    if criterion == UNNAMED_CRITERION:
        return
    rubrics = {judge.name: name for judge in judges if (name := judge.factors.get("rubric"))}
    questions = {
        judge.name: judge.configuration.get("rubric", {}).get("question") for judge in judges
    }
    meant = [rubric for rubric in _built_in() if _alike(rubric.name, criterion)]
    if not meant and not dataset.criterion_recorded:
        return  # A column's name, such as `result`, need not name a question.
    # A rubric that was copied and tuned has another name, and still asks the same.
    asked = {text.strip() for rubric in meant for text in rubric.file.question.values()}
    asked |= {questions[judge] for judge, name in rubrics.items() if _alike(str(name), criterion)}
    others: dict[str, list[str]] = {}
    for judge, name in rubrics.items():
        if not _alike(str(name), criterion) and questions[judge] not in asked - {None}:
            others.setdefault(str(name), []).append(judge)
    for name, names in others.items():
        yield msg(
            "People were asked about '{criterion}', but the rubric of {judges} is '{rubric}'. If "
            "that is another question, these figures do not show how good the judge is: give it "
            "the raters' rubric, or collect labels with its own.",
            criterion=criterion,
            judges=listed(names),
            rubric=name,
        )


def stale_translation_warnings(rubric: Rubric) -> Iterator[str]:
    """Where a copy of a built-in rubric was edited in another language only."""
    language = rubric.language
    originals = [text for each in _built_in() for text in _texts(each.file).values()]
    stale = [
        key
        for key, text in _texts(rubric.file).items()
        if text not in originals and any(_left_behind(text, each, language) for each in originals)
    ]
    if stale:
        yield msg(
            "{path}: the '{language}' text of {keys} is still that of the built-in "
            "rubric, while the other language was edited. Raters would be asked the "
            "old question. Edit the '{language}' text too, or delete it.",
            path=rubric.path,
            language=language,
            keys=listed(stale),
        )


def _left_behind(text: dict[Language, str], original: dict[Language, str], read: Language) -> bool:
    if len(set(text.values())) < 2:
        return False
    same = {each: text[each].split() == original.get(each, "").split() for each in text}
    return same[read] and not all(same.values())


def _texts(file: RubricFile) -> dict[str, dict[Language, str]]:
    texts = {
        "question": file.question,
        "pair_question": file.pair_question,
        "guidance": file.guidance,
        "pass": file.passes,
        "fail": file.fails,
        **{f"grade {number}": text for number, text in enumerate((file.grades or {}).values(), 1)},
    }
    return {key: text for key, text in texts.items() if text}


@cache
def _built_in() -> tuple[Rubric, ...]:
    return tuple(map(load_rubric, built_in_names()))


def _alike(first: str, second: str) -> bool:
    """Such as `faithful`, `Faithfulness` and `faithfulness-v2`."""
    shorter, longer = sorted((_stems(first), _stems(second)), key=len)
    return shorter <= longer if shorter else not longer


def _stems(name: str) -> set[str]:
    words = re.findall(r"[^\W_]+", plain(name))
    return {word[:_STEM] for word in words if not _SAYS_NOTHING.fullmatch(word)}
