"""Templates to pages, in English or Chinese."""

import re
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from calibrate import __version__
from calibrate.core.messages import Message
from calibrate.metrics.registry import whole_share, written, written_limit
from calibrate.report import wording
from calibrate.report.wording import Language, say


def render(template: str, language: Language = "en", **context: Any) -> str:
    """Fill a template. All text is escaped, and a `Message` appears in the page's language."""
    return _templates(language).get_template(template).render(**context)


@cache
def _templates(language: Language) -> Environment:
    templates = Environment(
        loader=PackageLoader("calibrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: say(language, value) if isinstance(value, str) else value,
    )
    templates.filters["thousands"] = "{:,}".format
    templates.filters["prose"] = partial(_prose, language)
    templates.globals.update(
        language=language,
        version=__version__,
        t=partial(say, language),
        heading=wording.heading,
        label_word=wording.label_word,
        status_word=wording.status_word,
        status_mark=wording.status_mark,
        money=wording.money,
        setting=wording.setting,
        whole_share=whole_share,
        written=written,
        written_limit=written_limit,
    )
    return templates


def _prose(language: Language, sentence: str) -> Markup:
    """One of the lab's own sentences, with the commands and settings that it names set as code."""
    text = escape(say(language, sentence))
    if not isinstance(sentence, Message):
        return text
    return Markup(re.sub(r"`((?:calibrate |--|[a-z_]+)[\w .:-]*)`", r"<code>\1</code>", str(text)))
