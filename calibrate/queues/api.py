"""Choose what to label, from the judges' verdicts on a pool. No model is called."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from calibrate.core.label_queue import LabelQueue
from calibrate.core.policy import PolicySource, load_policy
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.options import ReadOptions, RowFilter, TableSource, read_options
from calibrate.data.questions import in_one_round
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdict_sources import judge_headers, verdict_reader
from calibrate.queues.between import BETWEEN_SIZE, between_judges
from calibrate.queues.draw import DEFAULT_SIZE, draw_queue
from calibrate.queues.pool import in_split


def label_queue(
    samples: TableSource,
    verdicts: "TableSource | None" = None,
    *,
    size: int | None = None,
    between: tuple[str, str] | None = None,
    policy: PolicySource = None,
    seed: int = 0,
    labels: "TableSource | None" = None,
    judge: str | Sequence[str] = (),
    scale: str | None = None,
    pass_at: int | None = None,
    judge_scale: str | None = None,
    judge_pass_at: int | None = None,
    score_threshold: float | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
) -> LabelQueue:
    """Draw the items to label: more of those on which a judge is likely to be wrong.

    Their labels are no plain random sample, so always give `certify` the queue with them.

    Args:
        samples: The pool: a random sample of the items that the judge will meet, less any `dev`.
        verdicts: Every judge's verdicts on the whole pool. Give this or `judge`.
        size: How many labels to plan for. The looks run from half of it to twice it.
            Unset, it is 160, or 60 with `between`.
        between: Two judges, for an A/B test. Only items on which they differ are drawn. Such
            labels serve `compare` and `audit`, at `size` and twice it, and certify nothing.
        policy: The policy that `certify` will get. Its first candidate shapes the queue.
        seed: The same seed gives the same queue.
        labels: Labels that you have already, of items picked at random. They come first.
        judge: Verdict columns of `samples`, each as `COLUMN` or `COLUMN=MODEL`.
        scale: The scale of graded labels, such as `1-5`.
        pass_at: Human grades from here up count as a pass.
        judge_scale: The judges' scale, if it is not the labels'.
        judge_pass_at: The judges' grades from here up count as a pass.
        score_threshold: Scores from here up count as a pass. Unset, it is 0.5.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, if it is not detected.
        sheet: The sheet of an xlsx file.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        score_range: The lowest and highest score, such as `0-100`. Unset, 0 to 1.
        lower_is_better: Whether a low score is a pass.

    Returns:
        The `ids` in the order in which to label them, and the `looks`: the label counts at which
        a decision is given.

    Raises:
        InputError: A table cannot be used, or the verdicts do not cover the pool.

    Examples:
        >>> import pandas as pd
        >>> logs = pd.DataFrame({"id": range(900), "gpt": ["pass", "pass", "fail"] * 300})
        >>> queue = calibrate.label_queue(logs, judge="gpt", size=100)
        >>> queue.looks, len(queue.ids)
        ([50, 75, 100, 150, 200], 200)
    """
    rules, read = load_policy(policy), verdict_reader(verdicts, judge)
    options = read_options(
        columns=columns,
        label_words=label_words,
        encoding=encoding,
        sheet=sheet,
        rows=rows,
        records=records,
        score_range=score_range,
        lower_is_better=lower_is_better,
    )

    def read_tables(options: ReadOptions) -> tuple[Dataset, Verdicts]:
        dataset = read_dataset(
            samples,
            labels,
            scale=scale,
            pass_at=pass_at,
            options=options,
            need_labels=False,
            judges=judge_headers(judge),
        )
        if labels is None:  # Nothing says that a column of labels was filled in at random.
            dataset = replace(dataset, labels=dataset.labels[:0], skipped=frozenset())
        return dataset, read(
            dataset,
            scale=judge_scale,
            pass_at=judge_pass_at,
            score_threshold=score_threshold,
            options=options,
        )

    dataset, recorded = in_one_round(read_tables, options)
    pool = in_split(dataset.samples, "test").tolist()
    if size is None:
        size = DEFAULT_SIZE if between is None else BETWEEN_SIZE
    if between is not None:
        return between_judges(dataset, recorded, between, pool, size, seed)
    return draw_queue(dataset, recorded, rules, pool, size, seed)
