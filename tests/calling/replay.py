"""Recorded judges played back through the early-stopping loop, as if they were being asked."""

from calibrate._run.early_stop import ask_with_early_stop
from calibrate.core.policy import Policy
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts


class Playback:
    """Stands in for the runner, with a verdict table in place of a server."""

    def __init__(self, table):
        self.rows = {}
        for row in table.to_dict("records"):
            self.rows.setdefault((row["judge"], row["id"]), []).append(row)

    def needs_calls(self, name, rows):
        return True

    def is_stopped(self, name):
        return False

    def ask(self, rows, names):
        pass

    def read(self, name, rows, count):
        return [row for sample in rows for row in self.rows[name, sample["id"]]]


def replay(folder):
    """How many calls a run with early stopping makes, and how many a full run does."""
    dataset = read_dataset(folder / "samples.jsonl", folder / "labels.csv")
    verdicts = read_verdicts(folder / "verdicts.csv", dataset)
    playback = Playback(verdicts.table)
    stopped = ask_with_early_stop(playback, dataset, verdicts.judges, Policy())
    asked = sum(
        len(rows)
        for (judge, item), rows in playback.rows.items()
        if judge not in stopped or item in stopped[judge]
    )
    return asked, len(verdicts.table)
