"""The public sets: who made each, under what licence, and exactly which files it is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg
from calibrate.data.public import conversions


@dataclass(frozen=True)
class PublicSet:
    name: str
    about: str
    credit: str
    licence: str
    repository: str
    commit: str
    convert: Callable[[conversions.Files], conversions.Tables]
    study: str
    """The study file's lines after `samples` and `labels`."""
    changes: str
    """What the tables make of the makers' files."""

    @property
    def address(self) -> str:
        """Where the files of the pinned commit are served."""
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}"

    @property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each file, by its path in the repository."""
        listing = Path(__file__).with_name("checksums") / f"{self.name}.sha256"
        lines = listing.read_text(encoding="utf-8").splitlines()
        return {path: digest for digest, path in map(str.split, lines)}


_RECORDED = "judges:\n  - recorded: verdicts.csv\n"

CATALOGUE = (
    PublicSet(
        name="llmbar",
        about=msg(
            "419 pairs, with the verdicts of GPT-4 and five other models in both orders, with "
            "and without reasoning first."
        ),
        credit=msg("Labelled by its authors: Zeng et al., arXiv:2310.07641."),
        licence="MIT",
        repository="princeton-nlp/LLMBar",
        commit="900616bff90b6c6c8e1681f7d079250637c55992",
        convert=conversions.llmbar,
        study="slices: [subset]\n" + _RECORDED,
        changes="Ids are the subset and the position in it. Only the Vanilla and CoT prompts are "
        "kept. A reply with no winner is an unreadable verdict.",
    ),
    PublicSet(
        name="mtrag",
        about=msg(
            "477 RAG answers with passages, graded 1-4 for faithfulness, with the scores of "
            "Ragas and two other metrics."
        ),
        credit=msg("Labelled by 7 annotators, about 3 an answer: Katsis et al., TACL."),
        licence="Apache-2.0",
        repository="IBM/mt-rag-benchmark",
        commit="cc5b1d481b391181b89f7ced860308482e785463",
        convert=conversions.mtrag,
        study="scale: 1-4\npass_at: 3\nslices: [answerability]\n" + _RECORDED,
        changes="The question is the last turn of its conversation, and the three answers to a "
        "turn are one group. Only the faithfulness grades are kept. Where the generator is "
        "`reference`, reference-llm and rouge-l compare the answer with itself.",
    ),
    PublicSet(
        name="pandalm",
        about=msg("999 pairs with ties, with the verdicts of GPT-3.5 and PandaLM-7B in one order."),
        credit=msg("Labelled by 3 annotators: the PandaLM authors, arXiv:2306.05087."),
        licence="Apache-2.0",
        repository="WeOpenML/PandaLM",
        commit="3871806e72b4832f815ecafd24d3503c73403f48",
        convert=conversions.pandalm,
        study=_RECORDED,
        changes="The question is the instruction and its input, and pairs with the same question "
        "are one group. A verdict recorded as garbage is unreadable.",
    ),
    PublicSet(
        name="citecheck-zh",
        about=msg(
            "1,000 Chinese statements with the text that each cites, pass or fail. No "
            "verdicts: its study tries a word-overlap baseline."
        ),
        credit=msg("Labelled by its authors: Xu et al., arXiv:2502.10881."),
        licence="MIT",
        repository="xzy-xzy/CiteCheck",
        commit="a76b3ec0ef0dadf43576a06b75866722886e47c8",
        convert=conversions.citecheck,
        study="judges:\n"
        "  # This set has no recorded verdicts. Add your own judges beside this baseline.\n"
        "  - name: word-overlap\n"
        "    model: builtin/word-overlap\n"
        "    rubric: faithfulness\n"
        "    language: zh\n",
        changes="This is the makers' dev file. The statement is the answer, the quoted text is "
        "its one passage, and supported is pass.",
    ),
)


def list_datasets() -> tuple[PublicSet, ...]:
    """The public sets that `fetch_dataset` can fetch.

    Returns:
        For each set, its `name`, what it is `about`, its `credit`, `licence` and `repository`.

    Examples:
        >>> [public.name for public in calibrate.list_datasets()]
        ['llmbar', 'mtrag', 'pandalm', 'citecheck-zh']
    """
    return CATALOGUE


def find_set(name: str) -> PublicSet:
    known = {public.name: public for public in CATALOGUE}
    typed = name.strip().lower()
    if typed not in known:
        raise InputError(
            msg("'{name}' is not a public set. {fix}", name=name, fix=suggest(typed, known))
        )
    return known[typed]
