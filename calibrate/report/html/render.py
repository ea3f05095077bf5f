"""Templates to pages, in the reader's language."""

import re
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup, escape

from calibrate import __version__
from calibrate.core.intervals import Interval
from calibrate.core.messages import CODE, edited, localize, msg, msg_in, plural
from calibrate.metrics.registry import metric_named, whole_share, written, written_limit
from calibrate.report import planted, raters, wording
from calibrate.report.sheets.names import JOINT

# A model's name may also be broken after its provider.
_JOINT = re.compile(rf"{JOINT.pattern}|(?<=\w/)(?=\w)")
# A browser would break a flag or a date after a hyphen.
_WHOLE = re.compile(r"(?<![\w-])(?:--[a-z][a-z-]{1,20}|\d{4}-\d\d-\d\d)(?![\w-])", re.ASCII)


def render(template: str, language: str, **context: object) -> str:
    """Fill a template. All text is escaped, and a `Message` appears in the page's language."""
    return _templates(language).get_template(template).render(**context)


@cache
def _templates(language: str) -> Environment:
    templates = Environment(
        loader=PackageLoader("calibrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=partial(localize, language),
        extensions=[_NoSpaceAfterSentences] if language == "zh" else [],
    )
    templates.filters["thousands"] = "{:,}".format
    templates.filters["described"] = planted.described
    templates.filters["at_most"] = lambda text, length: edited(
        text, lambda words: words if len(words) <= length else f"{words[: length - 3]}..."
    )
    templates.filters["prose"] = partial(_prose, language)
    templates.filters["breakable"] = partial(_breakable, language)
    templates.filters["spaced"] = lambda text: _JOINT.sub("\u200b", localize(language, text))
    # Only for a message that holds tags of its own, and no text of a user's.
    templates.filters["markup"] = lambda message: Markup(localize(language, message))
    templates.tests["measured"] = lambda value: isinstance(value, Interval)
    templates.globals.update(
        language=language,
        version=__version__,
        msg=msg,
        msg_in=msg_in,
        plural=plural,
        about_the_gates=raters.about_the_gates,
        before_another=wording.before_another,
        by_its_probe=wording.by_its_probe,
        heading=wording.heading,
        label_word=wording.label_word,
        status_word=wording.status_word,
        status_mark=wording.status_mark,
        metric_named=metric_named,
        money=wording.money,
        setting=wording.setting,
        whole_share=whole_share,
        written=written,
        written_limit=written_limit,
    )
    return templates


def _prose(language: str, sentence: str) -> Markup:
    """One of the lab's own sentences, with the commands and settings that it names set as code."""
    return Markup(CODE.sub(r"<code>\1</code>", str(escape(localize(language, sentence)))))


class _NoSpaceAfterSentences(Extension):
    """A template has a sentence on each line, and Chinese has no space between two."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^(\{\{.*|<p.*>\{\{.*) \}\}$", r"\1 -}}", source)


def _breakable(language: str, text: str) -> Markup:
    """As `_prose`, for text with names in it, which a narrow screen may break at their joints."""
    whole = _WHOLE.sub(r'<span class="whole">\g<0></span>', str(_prose(language, text)))
    return Markup(_JOINT.sub("<wbr>", whole))
