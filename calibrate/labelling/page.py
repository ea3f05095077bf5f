"""A form as a Label Studio labelling page, and blind items as its tasks."""

import json
import re
from hashlib import sha256
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from calibrate.core.scales import Scale
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import COMMENT, CRITERION
from calibrate.labelling.form import BlindItem, Form
from calibrate.labelling.wording import WORDING

CODE_FIELD = "item_id"

_STAMP = re.compile(r'idAttr="calibrate1_([\w-]+)_([0-9a-f]{12})"')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WORD_JOINER = "\u2060"
_STYLE = """
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; }
.shown, .judged, .ask { padding: 4px 12px 10px; margin-bottom: 12px; border-radius: 6px; }
.shown, .judged { border: 1px solid #8884; min-width: 0; overflow-wrap: anywhere; }
.judged { border: 2px solid #4c6ef5; }
.shown .lsf-htx-richtext, .judged .lsf-htx-richtext { white-space: pre-wrap; }
.ask { background: #8881; }
"""


def label_config(form: Form) -> str:
    """The page. Samples' text only ever fills `Text` tags, which never render it as HTML."""
    page = Element("View", idAttr=f"calibrate1_{form.scale}_{question_stamp(form)}")
    SubElement(page, "Style").text = _STYLE
    pair = Element("View", className="pair")
    for column, field in _fields(form).items():
        judged = column in form.judged
        parent = pair if judged and len(form.judged) == 2 else page
        box = SubElement(parent, "View", className="judged" if judged else "shown")
        SubElement(box, "Header", value=_literal(form.headings[column]), size="5")
        SubElement(box, "Text", name=field, value=f"${field}", valueType="text")
    if len(pair):
        page.append(pair)
    ask = SubElement(page, "View", className="ask")
    SubElement(ask, "Header", value=_literal(form.question), size="4")
    if form.guidance:
        style = "font-weight: normal; font-size: 14px; white-space: pre-wrap"
        SubElement(ask, "Header", value=_literal(form.guidance), size="5", style=style)
    about = _fields(form)[form.judged[0]]
    control = SubElement(
        ask, "Choices", name="verdict", toName=about, choice="single-radio", required="true"
    )
    for choice in form.choices:
        option = SubElement(control, "Choice", value=_literal(choice.text), alias=choice.label)
        # Keys are otherwise given out from 1, and on a scale from 0 the key 1 would choose 0.
        if form.scale.task == "graded" and choice.label.isdecimal() and len(choice.label) == 1:
            option.set("hotkey", choice.label)
    hint = WORDING[form.language]["comment_hint"]
    SubElement(
        ask,
        "TextArea",
        name=COMMENT,
        toName=about,
        placeholder=hint,
        maxSubmissions="1",
        editable="true",
    )
    indent(page)
    return tostring(page, encoding="unicode")


def question_stamp(form: Form) -> str:
    """Differs whenever raters would be asked or shown something else."""
    choices = [choice.text for choice in form.choices]
    asked = json.dumps([form.question, form.guidance, choices, list(form.headings)])
    return sha256(asked.encode()).hexdigest()[:12]


def read_stamp(config: str) -> tuple[Scale, str] | None:
    """The scale and `question_stamp` of a page that we made, however it was restyled since."""
    stamp = _STAMP.search(config)
    return (Scale.parse(stamp[1]), stamp[2]) if stamp else None


def task_data(form: Form, item: BlindItem) -> dict[str, str]:
    texts = {field: item.texts[column] for column, field in _fields(form).items()}
    return {**texts, CODE_FIELD: item.code, CRITERION: form.criterion, JUDGED: item.fingerprint}


def task_texts(form: Form, data: dict[str, str]) -> dict[str, str]:
    """Undo `task_data`."""
    return {column: data.get(field, "") for column, field in _fields(form).items()}


def _fields(form: Form) -> dict[str, str]:
    """A user's own column name could be no valid field, or one that an export overwrites."""
    return {
        column: column
        if re.fullmatch(r"(question|contexts|reference|answer)(_[ab])?", column)
        else f"text_{place}"
        for place, column in enumerate(form.headings, 1)
    }


def _literal(text: str) -> str:
    """Label Studio reads `$5` in a page as the task's field `5`."""
    return _NOT_IN_XML.sub(" ", text).replace("$", f"{_WORD_JOINER}${_WORD_JOINER}")
