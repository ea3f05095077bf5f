"""The folder that `calibrate score` writes. Its tables appear only when they are whole."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import msg
from calibrate.core.scored_columns import ESCALATED, QUEUE, SPOT_CHECK
from calibrate.core.text_files import move_all, writing
from calibrate.data.formats.write import append_csv
from calibrate.data.schema.judged_text import JUDGED, text_fingerprints
from calibrate.results.folder import next_earlier_folder, replace_files

VERDICTS_FILE = "verdicts.csv"
QUEUE_FILE = "queue.csv"
SUMMARY_FILE = "score.json"

_FINGERPRINT_CELL = re.compile(rb",(?:judged|text1 [^,\n]*)(?=\n)")


class ScoreFiles:
    """Writes the tables one chunk at a time, and counts what it wrote."""

    def __init__(
        self,
        folder: Path,
        columns: Sequence[str],
        constants: Mapping[str, str],
        shown: Collection[str],
    ) -> None:
        """`shown` names the columns in which the judge may find an item's text."""
        self.counts: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self._folder = folder
        self._columns = [name for name in columns if name not in (QUEUE, "split")]
        self._constants = constants
        self._shown = shown
        for name in (VERDICTS_FILE, QUEUE_FILE):
            with writing(self._draft(name)):
                self._draft(name).unlink(missing_ok=True)

    def add(self, samples: pd.DataFrame, verdicts: pd.DataFrame, spot_check: Flags) -> None:
        escalated = verdicts[ESCALATED].to_numpy()
        queue = pd.Series(np.where(spot_check, SPOT_CHECK, ESCALATED)).where(spot_check | escalated)
        items = samples.reindex(columns=self._columns)
        grouped = {"group": items["group"]} if "group" in items else {}
        judged = text_fingerprints(samples, self._shown)
        append_csv(
            verdicts.assign(**{QUEUE: queue}, **grouped, **self._constants, **{JUDGED: judged}),
            self._draft(VERDICTS_FILE),
        )
        # The queue holds no verdict, so that whoever labels it is blind to the judge.
        items = items.assign(**{QUEUE: queue}, split=np.where(spot_check, "test", "dev"))
        append_csv(items[queue.notna()], self._draft(QUEUE_FILE))
        self.counts.update(
            items=len(samples),
            escalated=int(escalated.sum()),
            spot_check=int(spot_check.sum()),
            queued=int(queue.notna().sum()),
        )
        self.verdicts.update(verdicts["verdict"].dropna().tolist())
        self.failures.update(verdicts["failure"].dropna().tolist())

    def finish(self) -> Path | None:
        """Put the tables in place. Different earlier ones may hold labels, so they are moved to a
        folder, which is returned."""
        folder, aside = self._folder, None
        with writing(folder):
            present = [name for name in (VERDICTS_FILE, QUEUE_FILE) if (folder / name).exists()]
            drafts = [(self._draft(name), folder / name) for name in (QUEUE_FILE, VERDICTS_FILE)]
            if all(_holds_no_more(folder / name, self._draft(name)) for name in present):
                move_all(drafts)
            else:
                aside = next_earlier_folder(folder)
                summary = [SUMMARY_FILE] if (folder / SUMMARY_FILE).exists() else []
                replace_files(folder, [*summary, *present], aside, drafts)
        return aside

    def _draft(self, name: str) -> Path:
        return self._folder / f"unfinished-{name}"


def _holds_no_more(earlier: Path, draft: Path) -> bool:
    """Whether it is the same table, perhaps from a release that wrote no `judged` column."""
    with earlier.open("rb") as old, draft.open("rb") as new:
        lines = zip_longest(old, new, fillvalue=b"")
        return all(was in (line, _FINGERPRINT_CELL.sub(b"", line)) for was, line in lines)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    if (folder / "result.json").exists():
        raise InputError(
            msg(
                "{folder} holds a study's result, whose {name} must stay. "
                "Give --out a folder of its own.",
                folder=folder,
                name=VERDICTS_FILE,
            )
        )
    lock = FileLock(folder / ".lock")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise StoppedError(
                msg("another run is writing to {folder}. Wait for it.", folder=folder)
            ) from None
    try:
        yield
    finally:
        lock.release()
