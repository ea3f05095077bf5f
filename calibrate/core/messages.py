"""Sentences for people, written in English and translated through gettext.

The catalogues are in `calibrate/locale/`, and `make messages` brings them up to date. The text of
a prompt is no message: it is part of the reply store's keys.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from string import Formatter
from typing import Any, Self

from calibrate.core.chinese_spacing import spaced

LOCALES = Path(__file__).parent.parent / "locale"
TRANSLATED = tuple(sorted(path.stem for path in LOCALES.glob("*.po")))
LANGUAGES = ("en", *TRANSLATED)
CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
"""A command or a setting within a message."""


class Message(str):
    """English text that `localize` can also give in another language."""

    wording: Callable[[str], str]
    """From a language to the text."""
    quotes_data: bool
    """Whether it may hold a piece of a sample or a reply, which `--no-text` must leave out."""
    code: str | None
    """A name by which logic can know it, whatever its words."""

    def __new__(
        cls, wording: Callable[[str], str], quotes_data: bool = False, code: str | None = None
    ) -> Self:
        message = super().__new__(cls, wording("en"))
        message.wording, message.quotes_data, message.code = wording, quotes_data, code
        return message

    def __deepcopy__(self, _: object) -> Self:
        """It never changes, and pandas copies a table's warnings at every step."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return restored, (str(self), translations(self), self.quotes_data, self.code)


def msg(text: str, /, **values: Any) -> Message:
    """A sentence with `{name}` fields. A value that is a message or an error is translated too."""
    return _filled(lambda catalogue: catalogue.gettext(text), values)


def msg_in(context: str, text: str, /, **values: Any) -> Message:
    """As `msg`, for words whose translation depends on where they stand."""
    return _filled(lambda catalogue: catalogue.pgettext(context, text), values)


def plural(one: str, many: str, n: int, /, **values: Any) -> Message:
    """As `msg`, in the form that fits the count, which is the field `{n}`."""
    return _filled(lambda catalogue: catalogue.ngettext(one, many, int(n)), {"n": n, **values})


def joined(*parts: str, by: str = "") -> Message:
    """Messages and plain text as one message."""

    def wording(language: str) -> str:
        between, words = localize(language, by), [localize(language, part) for part in parts]
        if language == "zh" and between:
            return spaced((between if place else "", each) for place, each in enumerate(words))
        return between.join(words)

    return Message(wording, _any_quotes_data(parts))


def listed(names: Iterable[str]) -> Message:
    """Names within a sentence, separated as the language lists things."""
    return joined(*names, by=msg_in("between the names in a list", ", "))


def either(names: Iterable[str]) -> Message:
    return joined(*names, by=msg_in("between alternatives", " or "))


def all_of(names: Iterable[str]) -> Message:
    return joined(*names, by=msg_in("between names that go together", " and "))


def edited(text: str, edit: Callable[[str], str]) -> str:
    """Changed alike in every language, as when it is cut short."""
    if not isinstance(text, Message):
        return edit(text)
    return Message(lambda language: edit(text.wording(language)), text.quotes_data, text.code)


def sentences(*parts: str) -> Message:
    """Whole sentences, one after another. Empty ones are left out."""

    return joined(*filter(None, parts), by=" ")


def capitalized(text: str) -> Message:
    """A message at the start of a line. In Chinese, a Latin word there stays as it was typed."""

    def wording(language: str) -> str:
        words = localize(language, text)
        return words if language == "zh" else words[:1].upper() + words[1:]

    return Message(wording, _any_quotes_data([text]))


def coded(code: str, message: Message) -> Message:
    return Message(message.wording, message.quotes_data, code)


def code_of(text: str) -> str | None:
    return text.code if isinstance(text, Message) else None


def quoting_data(text: str) -> str:
    """The same text, marked as one that may quote a sample or a reply. Plain text needs no mark."""
    return Message(text.wording, True, text.code) if isinstance(text, Message) else text


def is_free_of_data(text: str) -> bool:
    """Whether a report without sample text may show it. Plain text is never trusted."""
    return isinstance(text, Message) and not text.quotes_data


def message_of(error: BaseException) -> str:
    """What an error says, still translatable if it was raised with a message.

    Any error may quote a sample or a reply.
    """
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return quoting_data(error.args[0])
    return str(error)


def localize(language: str, text: str | BaseException) -> str:
    """A message, or an error's, in that language. Other text is returned as it is."""
    if isinstance(text, BaseException):
        text = message_of(text)
    return text.wording(language) if isinstance(text, Message) else text


def translations(message: Message) -> dict[str, str]:
    """The form in which a message is stored, so that it outlives changes to the catalogues."""
    return {language: message.wording(language) for language in TRANSLATED}


def restored(
    english: str, translated: Mapping[str, str], quotes_data: bool, code: str | None = None
) -> Message:
    """A message from its stored `translations`."""
    return Message(lambda language: translated.get(language, english), quotes_data, code)


def parse_language(typed: str) -> str:
    """Read a language such as `zh`, with or without a region as in `zh-CN`."""
    code = str(typed).strip().lower().replace("_", "-").partition("-")[0]
    if code not in LANGUAGES:
        from babel import Locale

        from calibrate.core.errors import InputError  # Errors are made of messages.

        known = either(f"{each} ({Locale(each).english_name})" for each in LANGUAGES)
        raise InputError(
            msg("The report's language is {known}, not '{typed}'.", known=known, typed=typed)
        )
    return code


def _filled(template: Callable[[NullTranslations], str], values: Mapping[str, Any]) -> Message:
    values = {
        name: message_of(value) if isinstance(value, BaseException) else value
        for name, value in values.items()
    }

    def wording(language: str) -> str:
        fields = {name: localize(language, value) for name, value in values.items()}
        text = template(_catalogue(language))
        return spaced(_pieces(text, fields)) if language == "zh" else text.format_map(fields)

    return Message(wording, _any_quotes_data(values.values()))


def _pieces(template: str, fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for words, name, form, _ in Formatter().parse(template):
        yield words, "" if name is None else format(fields[name], form or "")


def _any_quotes_data(values: Iterable[Any]) -> bool:
    return any(isinstance(value, Message) and value.quotes_data for value in values)


@cache
def _catalogue(language: str) -> NullTranslations:
    """Compiled on first use, so that no binary file has to be kept in step with the catalogue."""
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (LOCALES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
