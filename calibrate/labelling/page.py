"""A form as a Label Studio labelling page, and blind items as its tasks."""

import json
import re
from hashlib import sha256
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from calibrate.core.messages import msg_in
from calibrate.core.scales import Scale
from calibrate.data.importers.joint_forms import CODE_FIELD, CONTROL, numbered
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import COMMENT, CRITERION
from calibrate.labelling.blind import BlindItem
from calibrate.labelling.form import Form, Question

_STAMP = re.compile(r'idAttr="(calibrate(?:1_([\w-]+)|2)_[0-9a-f]{12})"')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WORD_JOINER = "\u2060"
_LETTER_KEYS = [held + key for held in ("", "shift+") for key in "qwetasdfgzxcvbyiopjklnm"]
"""The letters that Label Studio itself gives to choices."""
_STYLE = """
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 12px; }
.shown, .judged, .ask { padding: 4px 12px 10px; margin-bottom: 12px; border-radius: 6px; }
.shown, .judged { border: 1px solid #8884; min-width: 0; overflow-wrap: anywhere; }
.judged { border: 2px solid #4c6ef5; }
.shown .lsf-htx-richtext, .judged .lsf-htx-richtext { white-space: pre-wrap; }
.ask { background: #8881; }
"""
_SIDE_BY_SIDE = """
.joint { display: flex; flex-wrap: wrap; gap: 0 12px; align-items: flex-start; }
.texts, .asks { flex: 1 1 340px; min-width: 0; }
.texts { position: sticky; top: 0; max-height: 75vh; overflow-y: auto; }
@media (max-width: 1100px) { .texts { position: static; max-height: none; } }
"""


def label_config(form: Form) -> str:
    """The page. Samples' text only ever fills `Text` tags, which never render it as HTML."""
    page = texts = asks = Element("View", idAttr=stamp(form))
    SubElement(page, "Style").text = _STYLE + (_SIDE_BY_SIDE if form.is_joint else "")
    if form.is_joint:  # The texts stay in sight while the rater goes down the questions.
        both = SubElement(page, "View", className="joint")
        texts, asks = (SubElement(both, "View", className=name) for name in ("texts", "asks"))
    _add_texts(texts, form)
    for place, question in enumerate(form.questions):
        _add_question(SubElement(asks, "View", className="ask"), form, question, place)
    if form.is_joint and any(each.scale.task == "graded" for each in form.questions):
        # Digits would run on through the questions, so that the key 4 might choose the grade 1.
        for option, key in zip(page.iter("Choice"), _LETTER_KEYS, strict=False):
            option.set("hotkey", key)
    indent(page)
    return tostring(page, encoding="unicode")


def _add_texts(parent: Element, form: Form) -> None:
    pairs = {judged: Element("View", className="pair") for judged in form.judged if judged[1:]}
    for column, field in _fields(form).items():
        judged = next((each for each in form.judged if column in each), ())
        box = SubElement(pairs.get(judged, parent), "View")
        box.set("className", "judged" if judged else "shown")
        SubElement(box, "Header", value=_literal(form.headings[column]), size="5")
        SubElement(box, "Text", name=field, value=f"${field}", valueType="text")
    parent.extend(pairs.values())


def _add_question(ask: Element, form: Form, question: Question, place: int) -> None:
    SubElement(ask, "Header", value=_literal(question.text), size="4")
    for line in form.guidance(question):
        style = "font-weight: normal; font-size: 14px; white-space: pre-wrap"
        SubElement(ask, "Header", value=_literal(line), size="5", style=style)
    label, comment = (numbered(n, place) if form.is_joint else n for n in (CONTROL, COMMENT))
    about = _fields(form)[question.judged[0]]
    control = SubElement(
        ask, "Choices", name=label, toName=about, choice="single-radio", required="true"
    )
    # Label Studio's own Skip button passes over every question at once.
    for choice in (*question.choices, *([form.skip] if form.is_joint else [])):
        option = SubElement(control, "Choice", value=_literal(choice.text), alias=choice.label)
        # Keys are otherwise given out from 1, and on a scale from 0 the key 1 would choose 0.
        if not form.is_joint and choice.label.isdecimal() and len(choice.label) == 1:
            option.set("hotkey", choice.label)
    SubElement(
        ask,
        "TextArea",
        name=comment,
        toName=about,
        placeholder=form.says(msg_in("for raters", "Comment (optional)")),
        maxSubmissions="1",
        editable="true",
    )


def stamp(form: Form) -> str:
    """Differs whenever raters would be asked or shown something else. The digit is a version."""
    asked = [
        [each.text, each.guidance, [choice.text for choice in each.choices], list(each.headings)]
        for each in form.questions
    ]
    named = [[each.criterion, str(each.scale)] for each in form.questions]
    digest = sha256(json.dumps([named, asked] if form.is_joint else asked[0]).encode()).hexdigest()
    kind = "2" if form.is_joint else f"1_{form.questions[0].scale}"
    return f"calibrate{kind}_{digest[:12]}"


def read_stamp(config: str) -> tuple[str | None, Scale | None]:
    """The `stamp` of a page that we made, however it was restyled since, and its one scale."""
    found = _STAMP.search(config)
    return (found[1], Scale.parse(found[2]) if found[2] else None) if found else (None, None)


def task_data(form: Form, item: BlindItem) -> dict[str, str]:
    texts = {field: item.texts[column] for column, field in _fields(form).items()}
    named = {} if form.is_joint else {CRITERION: form.questions[0].criterion}
    return {**texts, CODE_FIELD: item.code, **named, JUDGED: item.fingerprint}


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
