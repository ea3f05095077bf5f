"""The labs under `stored/`, each as a released version wrote it.

`1` has one result and its reply store.

`1-rounds` has made-up samples and labels, and certificates that last a hundred years:

- `first` and `second` are two rounds, ten days apart. The judge `steady` is always right; `slips`
  is right in the first and wrong in the second; `dropped`, a recorded judge, is only in the first,
  where a warning quotes one of its cells. Both warn of an empty answer.
- `dev` is the first round on the dev items alone.
- `scored` is what `score` made of `new.jsonl`.
- `sheet-model.xlsx` is a blind sheet of six pairs in Chinese, with five filled in.

`1-repeats` has three studies of a Python judge, each with only its `result.json`. In each, two
items repeat others: under ids of their own (`ids`), with no ids (`rows`), or in other `groups`.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path


def unpack(name, folder):
    """Copy a lab into `folder`, and make its reply stores from their SQL."""
    shutil.copytree(Path(__file__).parent / "stored" / name, folder, dirs_exist_ok=True)
    for dump in folder.rglob("replies.sql"):
        with closing(sqlite3.connect(dump.with_suffix(".sqlite"))) as store:
            store.executescript(dump.read_text(encoding="utf-8"))
    return folder
