"""Results to show."""

import re
from html import unescape

import pandas as pd

import calibrate
from tests.analysis.studies import balanced, samples, verdicts, wrong_on_every

MARKUP = '<script>window.ran=1</script><img src="x" onerror="window.ran=1">{{ 7 * 7 }} [bold]$x$'
LABELS = balanced(240)


def words(html):
    html = re.sub(r'<wbr>|</?code>|<span class="whole">(.*?)</span>', r"\1", html)
    return " ".join(unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]+>", " ", html)).split())


def three_decisions(names=("good", "close", "poor"), text="PRIVATE", **options):
    """A certified judge, an inconclusive one and a rejected one. `text` is in every free field."""
    table = samples(
        LABELS,
        question=[f"{text} question {row}" for row in range(240)],
        contexts=[[f"{text} passage"]] * 240,
        answer=[text + " word" * 40 * (row % 4) for row in range(240)],
        topic=["billing", "退货", "shipping"] * 80,
    )
    rows = pd.concat(
        verdicts(
            wrong_on_every(LABELS, step), name, explanation=f"{text} reason", rubric=f"r{step}"
        )
        for name, step in zip(names, (119, 13, 3), strict=True)
    )
    return calibrate.certify(table, verdicts=rows, slices=["topic"], **options)
