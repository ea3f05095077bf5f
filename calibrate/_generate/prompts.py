"""What the model is asked: to write a question, and then to check it. Documents stay fenced."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from calibrate._generate.corpus import Passage
from calibrate.judges.chat.client import Prompt
from calibrate.judges.interface import Json
from calibrate.rubrics.prompts import fence_code, fenced_blocks
from calibrate.rubrics.rubric_file import Language
from calibrate.rubrics.wording import WORDING

Kind = Literal["one_passage", "two_passages", "unanswerable"]

_WORDS = {
    "en": {
        "role": "You write test questions for a system that answers from documents. Write one "
        "question that a real user might ask. That user has not seen the material, so the "
        "question names its subject and never mentions a passage or a text. Write in the "
        "language of the passages.",
        "one_passage": "The passage must answer the question in full.",
        "two_passages": "The answer must need a fact from each of the two passages, so that "
        "neither is enough alone.",
        "unanswerable": "The question must be on the subject of the passage and sound natural, "
        "but ask for something that the passage neither states nor implies.",
        "angle": "If the material allows, ask about {angle}.",
        "question": '- "question": the question',
        "reference": '- "reference": its answer, in one or two whole sentences that say only what '
        "the passages say. Copy names and numbers as they are written, and calculate nothing.",
        "check": "You check a test question against passages. Use no knowledge of your own.",
        "explanation": '- "explanation": one short sentence\n- "verdict": one of these',
        "supported": "the passages answer the question, and state all that the reference says",
        "unsupported": "they do not answer it, or the reference adds to them or contradicts them",
        "one_is_enough": "the reference is supported, but one passage alone answers the question",
        "answered": "the passages answer the question, in whole or in part",
        "not_answered": "no passage answers it",
        "reply": "Reply with one JSON object and nothing else. Its keys:",
    },
    "zh": {
        "role": "你为一个依据文档作答的系统编写测试问题。请写出一个真实用户可能提出的问题。"
        "用户没有看过这些材料，所以问题要点明所问的对象，不要提到“段落”“上文”或“材料”。"
        "请用中文书写，简繁与段落一致。",
        "one_passage": "该段落必须能完整回答这个问题。",
        "two_passages": "回答必须同时用到两个段落中的事实，只看其中一个不够。",
        "unanswerable": "问题要切合段落主题、听起来自然，但所问的内容段落没有写明，也无法推出。",
        "angle": "如果材料允许，请问{angle}。",
        "question": '- "question"：问题',
        "reference": '- "reference"：参考答案，一到两个完整的句子，只写段落中有的内容。'
        "名称和数字照原样抄写，不要计算。",
        "check": "你对照段落检查一道测试问题。不要使用你自己的知识。",
        "explanation": '- "explanation"：一句简短的理由\n- "verdict"：下列之一',
        "supported": "段落能回答问题，且参考答案的全部内容都有段落为据",
        "unsupported": "段落不能回答问题，或参考答案有段落之外的内容、与段落矛盾",
        "one_is_enough": "参考答案有据，但只用一个段落就能回答问题",
        "answered": "段落全部或部分回答了问题",
        "not_answered": "没有任何段落回答了问题",
        "reply": "只回复一个 JSON 对象，不要有其他内容。它的键：",
    },
}
# A passage that is used again gets another angle, and so a new question.
ANGLES = (
    {"en": "a particular fact", "zh": "一个具体的事实"},
    {"en": "how something is done", "zh": "某件事该怎么做"},
    {"en": "a condition, limit or exception", "zh": "某个条件、限制或例外"},
    {"en": "a reason or a consequence", "zh": "某个原因或后果"},
    {"en": "a situation that the user is in", "zh": "用户自己遇到的某种情况"},
)
VERDICTS: dict[Kind, tuple[str, ...]] = {
    "one_passage": ("supported", "unsupported"),
    "two_passages": ("supported", "unsupported", "one_is_enough"),
    "unanswerable": ("not_answered", "answered"),
}
"""What a check may find. The first keeps the question."""


class Task(NamedTuple):
    """One question to be written."""

    kind: Kind
    passages: tuple[Passage, ...]
    angle: int

    @property
    def language(self) -> str:
        return self.passages[0].document.language

    @property
    def prompt_language(self) -> Language:
        return "zh" if self.language == "zh" else "en"

    @property
    def keys(self) -> tuple[str, ...]:
        """Those of the reply."""
        return ("question",) if self.kind == "unanswerable" else ("question", "reference")


def writing_prompt(task: Task) -> Prompt:
    language = task.prompt_language
    words = _WORDS[language]
    angle = words["angle"].format(angle=ANGLES[task.angle][language])
    return _prompt(
        language,
        [words["role"], words[task.kind], angle],
        [words[key] for key in task.keys],
        {key: {"type": "string"} for key in task.keys},
        _blocks(task.passages),
    )


def checking_prompt(
    task: Task, passages: Sequence[Passage], question: str, reference: str
) -> Prompt:
    language = task.prompt_language
    words, verdicts = _WORDS[language], VERDICTS[task.kind]
    written = {"question": question, "reference": reference}
    return _prompt(
        language,
        [words["check"]],
        [words["explanation"], *(f'  - "{verdict}": {words[verdict]}' for verdict in verdicts)],
        {"explanation": {"type": "string"}, "verdict": {"type": "string", "enum": list(verdicts)}},
        [*_blocks(passages), *((key, written[key]) for key in task.keys)],
    )


def _blocks(passages: Sequence[Passage]) -> list[tuple[str, str]]:
    """A passage from the middle of a document may not name its subject, so the title goes too."""
    return [
        (f"{name} {number}", text)
        for number, passage in enumerate(passages, 1)
        for name, text in (("title", passage.document.title), ("passage", passage.text))
        if text
    ]


def _prompt(
    language: Language,
    task: list[str],
    keys: list[str],
    fields: Json,
    blocks: list[tuple[str, str]],
) -> Prompt:
    shared, code = WORDING[language], fence_code([text for _, text in blocks])
    reply = "\n".join([_WORDS[language]["reply"], *keys])
    schema = {
        "type": "object",
        "additionalProperties": False,
        "required": list(fields),
        "properties": fields,
    }
    user = [shared["code"].format(code=code), *fenced_blocks(blocks, code)]
    return Prompt("\n\n".join([*task, shared["fence"], reply]), "\n\n".join(user), schema)
