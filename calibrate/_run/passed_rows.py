"""The rows in which faults may be planted."""

from calibrate.judges.interface import Sample
from calibrate.rubrics.planted.faults import as_passed
from calibrate.study.load import Study


def with_passed_marked(rows: list[Sample], study: Study) -> list[Sample]:
    """The same rows, of which those that most raters passed can be damaged."""
    if not any(judge.planted for judge in study.judges):
        return rows
    labelled = study.sampling.every_label if study.sampling else study.dataset
    labels, pass_at = labelled.labels, labelled.pass_at
    passes = labels["label"] == "pass" if pass_at is None else labels["label"].map(int) >= pass_at
    shares = passes.groupby(labels["id"]).mean()
    passed = set(shares.index[shares > 0.5])
    marked: dict[str, Sample] = {}
    # Dev and test lend each other no text, since dev's examples are there to be read.
    dev = set(labelled.samples["id"][labelled.samples.reindex(columns=["split"])["split"] == "dev"])
    for side in (passed & dev, passed - dev):
        marked |= {row["id"]: row for row in as_passed([r for r in rows if r["id"] in side])}
    return [marked.get(row["id"], row) for row in rows]
