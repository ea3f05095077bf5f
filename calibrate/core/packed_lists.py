"""Lists held as UTF-8. One curly quote makes a Python string twice as large, and one emoji four."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd


class PackedList:
    """A list of JSON values that can only be iterated. Users never see one."""

    def __init__(self, values: list[Any]) -> None:
        text = json.dumps(values, ensure_ascii=False)
        # Copied, since `encode` trims a larger block and so leaves gaps that stay unused.
        self._json = bytearray(text.encode(errors="surrogatepass"))

    def __iter__(self) -> Iterator[Any]:
        yield from json.loads(self._json)


def unpacked(samples: pd.DataFrame) -> pd.DataFrame:
    """Rows of `Dataset.samples` with plain lists of text."""
    lists = samples.columns[samples.dtypes == "object"]
    return samples.assign(**{name: samples[name].map(list, na_action="ignore") for name in lists})
