"""Rubrics: what a judge is asked, and what each verdict means."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg, sentences
from calibrate.core.records import EARLIER_TURNS
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.core.starter_files import STARTER_LAB
from calibrate.core.yaml_files import read_yaml
from calibrate.data.words import read_label
from calibrate.rubrics.rubric_file import LANGUAGES, Language, PartsKind, RubricFile
from calibrate.rubrics.samples import Json, Sample, require_columns, text_of
from calibrate.rubrics.wording import WORDING

BUILT_IN = STARTER_LAB / "judges" / "rubrics"


@dataclass(frozen=True)
class Rubric:
    """A rubric in one language."""

    name: str
    language: Language
    file: RubricFile
    path: Path

    @property
    def pairwise(self) -> bool:
        """Whether it is for pairs alone. Any other rubric takes single answers or pairs."""
        return self.file.pairs_only or "answer_a" in self.file.columns

    @property
    def usual_scale(self) -> Scale:
        return PAIRWISE if self.pairwise else BINARY

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it needs; see `columns_for` to use it on pairs."""
        return self.columns_for(self.usual_scale)

    @property
    def judged_column(self) -> str:
        """The column under judgement, which pairs hold twice, as NAME_a and NAME_b."""
        shown = self.file.shown_columns
        return next((name for name in ("answer", "contexts") if name in shown), shown[-1])

    @property
    def guidance(self) -> str:
        return self._in_language(self.file.guidance)

    def columns_for(self, scale: Scale) -> tuple[str, ...]:
        return self._for_scale(scale, self.file.needed_columns)

    def judged_columns(self, scale: Scale) -> tuple[str, ...]:
        return self._for_scale(scale, (self.judged_column,))

    def shown_columns(self, scale: Scale) -> tuple[str, ...]:
        """A question may mean nothing without the conversation before it, so that comes too."""
        shown = self._for_scale(scale, self.file.shown_columns)
        return tuple(dict.fromkeys((EARLIER_TURNS, *shown))) if "question" in shown else shown

    def parts(self, scale: Scale) -> PartsKind | None:
        """What is marked one by one on this scale. Pairs are compared whole."""
        return None if scale.task == "pairwise" else self.file.parts

    def question(self, scale: Scale) -> str:
        """The question that a judge, or a person, answers on this scale."""
        question = self._in_language(self.file.question)
        if scale.task != "pairwise" or self.pairwise:
            return question
        general = WORDING[self.language]["pair_question"].format(question=question)
        return self._in_language(self.file.pair_question) or general

    def labels(self, scale: Scale) -> dict[str, str]:
        """What each label of the scale means, in the scale's order."""
        words = WORDING[self.language]
        if scale.task == "pairwise":
            return {label: words[label] for label in scale.labels}
        ends = {
            0: self._in_language(self.file.fails) or words["fail"],
            1: self._in_language(self.file.passes) or words["pass"],
        }
        grades = {
            grade: self._in_language(text) for grade, text in (self.file.grades or {}).items()
        }
        two_ends = scale.task == "binary" or (len(scale.labels) == 2 and len(grades) != 2)
        anchors = ends if two_ends or not grades else grades
        return _describe_labels(anchors, scale, words["between"])

    def examples(self, scale: Scale) -> list[tuple[Sample, str]]:
        """The examples whose verdict is a label of this scale, each with that label."""
        fitting: list[tuple[Sample, str]] = []
        for example in self.file.examples:
            verdict = str(example["verdict"])
            # The grade 1 must not be read as "pass", or as "the first answer".
            if bool(re.fullmatch(r"-?\d+", verdict)) != (scale.task == "graded"):
                continue
            if (label := read_label(verdict, scale)) is not None:
                fitting.append((example, label))
        return fitting

    def check_scale(self, scale: Scale) -> None:
        if self.pairwise and scale.task != "pairwise":
            raise InputError(
                msg(
                    "The rubric '{name}' compares two answers, so its scale must be "
                    "pairwise, not {scale}.",
                    name=self.name,
                    scale=scale,
                )
            )

    def check_samples(self, samples: pd.DataFrame, scale: Scale | None = None) -> None:
        """Refuse samples that this rubric cannot judge. Unless given, the columns tell the task."""
        if scale is None:
            judged = self.judged_column
            pairs = self.pairwise or (judged not in samples and f"{judged}_a" in samples)
            scale = PAIRWISE if pairs else BINARY
        self.check_scale(scale)
        require_columns(
            samples, self.columns_for(scale), msg("The rubric '{name}'", name=self.name)
        )
        if self.file.examples and not self.examples(scale):
            raise InputError(
                msg(
                    "{path}: no example has a verdict on the scale {scale}. Add one that "
                    "has, or use a copy of the rubric without examples.",
                    path=self.path,
                    scale=scale,
                )
            )
        if self.file.examples:
            self._refuse_examples_under_test(samples, scale)

    def describe(self) -> Json:
        """As JSON, all of its text and settings that can change a verdict."""
        described = self.file.model_dump(mode="json", by_alias=True, exclude={"unfit_probes"})
        for key in ("question", "guidance", "pass", "fail", "pair_question"):
            described[key] = self._in_language(described[key])
        grades = described["grades"] or {}
        described["grades"] = {grade: self._in_language(text) for grade, text in grades.items()}
        described["optional_columns"] = [
            name for name in self.file.shown_columns if name not in self.file.needed_columns
        ]
        return {"language": self.language, **described}

    def _refuse_examples_under_test(self, samples: pd.DataFrame, scale: Scale) -> None:
        tested = samples[samples["split"] != "dev"] if "split" in samples else samples
        judged = self.judged_columns(scale)
        asked = [name for name in ("question",) if name in tested]
        examples: dict[frozenset[str], list[tuple[int, str]]] = {}
        for number, example in enumerate(self.file.examples, 1):
            texts = frozenset(_normalized(example, name) for name in judged)
            examples.setdefault(texts, []).append((number, _normalized(example, "question")))
        present = [name for name in judged if name in tested]
        for row in tested[["id", *asked, *present]].to_dict("records"):
            item = {str(name): cell for name, cell in row.items()}
            for number, question in examples.get(
                frozenset(_normalized(item, n) for n in judged), ()
            ):
                if not question or _normalized(item, "question") in ("", question):
                    raise self._example_under_test(number, item["id"])

    def _example_under_test(self, number: int, item: str) -> InputError:
        return InputError(
            msg(
                "{path}: example {number} is also the test item '{id}', so the judge "
                "would be shown its verdict. Use another example, or put that item in "
                "the dev split.",
                path=self.path,
                number=number,
                id=item,
            )
        )

    def _in_language(self, text: Mapping[Language, str] | None) -> str:
        """A text that was written in one language only is used as it stands."""
        return (text.get(self.language) or next(iter(text.values()))).strip() if text else ""

    def _for_scale(self, scale: Scale, columns: tuple[str, ...]) -> tuple[str, ...]:
        if scale.task != "pairwise":
            return columns
        judged = self.judged_column
        return (*(name for name in columns if name != judged), f"{judged}_a", f"{judged}_b")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def load_rubric(name_or_path: str | PathLike[str], language: str = "en") -> Rubric:
    """A built-in rubric by its name, or a user's own from a YAML file."""
    if language not in LANGUAGES:
        raise InputError(
            msg("'{language}' is not a language of the rubrics. Write en or zh.", language=language)
        )
    typed = str(name_or_path)
    name = re.sub(r"[_ ]", "-", typed.strip().lower())
    path = BUILT_IN / f"{name}.yaml" if name in built_in_names() else Path(typed)
    if path.suffix.lower() not in (".yaml", ".yml") and not path.is_file():
        raise InputError(
            sentences(
                msg("'{typed}' is neither a built-in rubric nor a YAML file.", typed=typed),
                suggest(name, built_in_names()),
            )
        )
    rubric = Rubric(path.stem, language, RubricFile.parse(read_yaml(path), str(path)), path)
    _check_examples(rubric)
    return rubric


def _check_examples(rubric: Rubric) -> None:
    shown = {*rubric.shown_columns(BINARY), *rubric.shown_columns(PAIRWISE)}
    known = [*sorted(shown), "verdict", "explanation"]
    for number, example in enumerate(rubric.file.examples, 1):
        where = msg("{path}: example {number}", path=rubric.path, number=number)
        for key in example:
            if key not in known:
                raise InputError(
                    sentences(
                        msg(
                            "{where}: '{key}' is not a column of this rubric.", where=where, key=key
                        ),
                        suggest(key, known),
                    )
                )
        verdict = str(example["verdict"])
        pair = f"{rubric.judged_column}_a" in example
        for name in rubric.judged_columns(PAIRWISE if pair else BINARY):
            if not text_of(example, name):
                raise InputError(msg("{where} has no '{name}'. Add it.", where=where, name=name))
        grade = not pair and re.fullmatch(r"-?\d+", verdict)
        if not grade and read_label(verdict, PAIRWISE if pair else BINARY) is None:
            allowed = msg("a, b or tie") if pair else msg("pass, fail or a grade")
            raise InputError(
                msg(
                    "{where}: '{verdict}' is not a verdict. Write {allowed}.",
                    where=where,
                    verdict=verdict,
                    allowed=allowed,
                )
            )


def _describe_labels(anchors: Mapping[int, str], scale: Scale, between: str) -> dict[str, str]:
    """Describe every label of a scale from descriptions that were written for another."""
    lowest, span = min(anchors), max(anchors) - min(anchors)
    top = len(scale.labels) - 1
    places = {(grade - lowest) * top / span: text for grade, text in sorted(anchors.items())}
    if len(anchors) > top:
        return {
            label: places[min(places, key=lambda place: abs(place - index))]
            for index, label in enumerate(scale.labels)
        }
    placed = {round(place): text for place, text in places.items()}
    placed[0] = anchors[lowest]
    return {
        label: placed.get(index)
        or between.format(
            low=scale.labels[max(place for place in placed if place < index)],
            high=scale.labels[min(place for place in placed if place > index)],
        )
        for index, label in enumerate(scale.labels)
    }


def _normalized(sample: Sample, column: str) -> str:
    """The text without spaces, case or punctuation, so that a retyped item still matches."""
    return re.sub(r"\W", "", text_of(sample, column).casefold())
