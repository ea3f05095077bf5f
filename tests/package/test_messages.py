"""The catalogues keep step with the source, and a catalogue is all that a language needs."""

import ast
import pickle
import re
from string import Formatter

import pytest
from babel.messages.pofile import write_po
from jinja2 import Environment, nodes

from calibrate.core import messages
from calibrate.core.errors import InputError, suggest
from scripts.update_messages import messages_in_source, read_catalogue
from tests.report.results import three_decisions, words

PACKAGE = messages.LOCALES.parent
LITERAL_ARGUMENTS = {"msg": 1, "msg_in": 2, "plural": 2}


@pytest.fixture(scope="module")
def source():
    return [message for message in messages_in_source() if message.id]


@pytest.fixture(scope="module", params=messages.TRANSLATED)
def catalogue(request):
    return [message for message in read_catalogue(request.param) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def keys(catalogue):
    return {(message.context, *forms(message.id)) for message in catalogue}


def fields(text):
    return {name for form in forms(text) for _, name, _, _ in Formatter().parse(form)} - {None}


def test_a_catalogue_has_every_message_and_no_other(source, catalogue):
    assert keys(catalogue) == keys(source), "Run `make messages`."


def test_every_message_is_translated(catalogue):
    assert [each.id for each in catalogue if each.fuzzy or not all(forms(each.string))] == []


def test_a_translation_uses_only_the_fields_of_the_english(catalogue):
    assert [each.id for each in catalogue if fields(each.string) - fields(each.id)] == []


def hidden_in_python(code):
    """The lines of the calls whose text Babel cannot extract."""
    calls, in_f_strings = [], set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.JoinedStr):
            in_f_strings.update(ast.walk(node))
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in LITERAL_ARGUMENTS:
            calls.append(node)
    return [
        call.lineno
        for call in calls
        if call in in_f_strings or not literal(call.func.id, call.args, ast.Constant)
    ]


def hidden_in_template(code):
    return [
        call.lineno
        for call in Environment().parse(code).find_all(nodes.Call)
        if getattr(call.node, "name", "") in LITERAL_ARGUMENTS
        and not literal(call.node.name, call.args, nodes.Const)
    ]


def literal(function, arguments, constant):
    return all(isinstance(each, constant) for each in arguments[: LITERAL_ARGUMENTS[function]])


@pytest.mark.parametrize(
    ("pattern", "hidden", "faults"),
    [
        ("*.py", hidden_in_python, ['msg(f"{a}")', "f\"{msg('a')}\"", 'plural("a", b, 2)']),
        ("*.html", hidden_in_template, ["{{ msg(a) }}", '{{ msg_in("a", b ~ "c") }}']),
    ],
)
def test_babel_can_see_every_message(pattern, hidden, faults):
    assert all(map(hidden, faults))
    found = {path: hidden(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob(pattern)}
    assert {path: lines for path, lines in found.items() if lines} == {}


def test_a_new_catalogue_is_enough_for_a_report_in_its_language(source, tmp_path, monkeypatch, cli):
    def made_up(text):
        """Every word outside a field or a tag becomes `ŝ`."""
        return re.sub(r"(\{.*?\}|<.*?>)|[A-Za-z]+", lambda found: found[1] or "ŝ", text)

    esperanto = read_catalogue("eo")
    for message in source:
        string = tuple(map(made_up, message.id)) if message.pluralizable else made_up(message.id)
        esperanto.add(message.id, "eo" if message.id == "en" else string, context=message.context)
    with (tmp_path / "eo.po").open("wb") as file:
        write_po(file, esperanto)
    (tmp_path / "zh.po").write_bytes((messages.LOCALES / "zh.po").read_bytes())
    # What the module would find on import, had the file been in its folder.
    monkeypatch.setattr(messages, "LOCALES", tmp_path)
    monkeypatch.setattr(messages, "TRANSLATED", ("eo", "zh"))
    monkeypatch.setattr(messages, "LANGUAGES", ("en", "eo", "zh"))

    result = three_decisions()
    result.save(tmp_path / "result", language="eo", text=False)
    html = (tmp_path / "result" / "report.html").read_text(encoding="utf-8")
    printed = cli("check", tmp_path / "result", "--judge", "good", "--language", "eo").out

    assert '<html lang="eo">' in html
    assert "<h1>good ŝ ŝ ŝ</h1>" in html
    assert "good ŝ ŝ ŝ" in printed
    assert not re.findall(r"\b(?:[A-Za-z]+ ){3}[a-z]+\b", words(html) + printed)


def test_an_error_stays_translatable_when_wrapped_or_pickled():
    error = InputError(messages.sentences(suggest("gpt", ["gpt4"]), "", suggest("x", ["a", "b"])))
    wrapped = messages.msg("Report: {path}", path=error)
    assert str(error) == "Did you mean 'gpt4'? Choose from: a, b."
    for each in (error, str(error), wrapped, pickle.loads(pickle.dumps(error))):
        assert messages.localize("zh", each).endswith("是不是想写“gpt4”？可选：a、b。")


def test_an_error_is_never_trusted_to_quote_no_data():
    error = InputError(messages.msg("Report: {path}", path="a cell"))
    assert not messages.is_free_of_data(str(error))
    assert not messages.is_free_of_data(messages.msg("Report: {path}", path=error))
