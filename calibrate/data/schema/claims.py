"""Columns that could be taken for the human labels, and would then mislead."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, quoting_data
from calibrate.core.records import Dataset, Verdicts
from calibrate.core.scales import BINARY
from calibrate.data.cells import as_typed, numbers, quoted
from calibrate.data.column_names import column_key
from calibrate.data.options import ReadOptions, column_option
from calibrate.data.questions import about_columns
from calibrate.data.sheet_cells import read_column
from calibrate.data.table import Table
from calibrate.data.words import own_word, plain

HUMAN_LABEL = re.compile(
    r"(?:true|truth|groundtruth|gt|gold|golden|expert|manual|human)"
    r"(?:labels?|verdict|annotation|judge?ment)|(?:真实|专家|人工)(?:标签|标注|判定|判断|结论)|金标"
)
"""The keys of headers that can only be people's labels."""
EITHER_SIDE = ("label", "labels", "标签", "標籤", "标注", "標註")
PERHAPS_TRUTH = re.compile(
    r"gold|gt|truth|ytrue|reference|expected|(?:expected|actual|correct|annotator|reviewer)label"
)
_BAD = re.compile(r"hallucin|toxic|harmful|unsafe|unfaithful|incorrect|wrong|幻觉|有害|违规|错误")
_NEGATED = re.compile(r"^(?:is)?no[nt]?|(?:no|not|non)(?:hallucin|toxic|harm)|free|[无没非]")
_REVIEW = re.compile(
    r"agree|isaccepted|(?:judge|verdict)(?:is|was)?(?:correct|right)|同意|认可|判定.*正确"
)
_FEWEST_TO_TELL = 20
_ROWS_LOOKED_AT = 200


def refuse_rival_labels(table: Table, rivals: Sequence[str], options: ReadOptions) -> None:
    """Stop where `label` differs from what people's own columns say."""
    header = table.sources.get("label", "label")
    if column_key(header) not in EITHER_SIDE:
        rivals = [name for name in rivals if HUMAN_LABEL.fullmatch(column_key(name))]
    if "label" in options.columns:
        return
    if column_key(header) in EITHER_SIDE and not rivals:
        _refuse_truth_in_the_same_words(table, header)
    if not rivals:
        return

    def said(name: str) -> pd.Series:
        cells = table.values(name)
        return (
            pd.Series(read_column(cells, BINARY, {}))
            .astype("str")
            .fillna(pd.Series(cells).astype("str"))
        )

    own, others = said("label"), pd.concat(map(said, rivals), axis=1)
    if (others.notna().any(axis=1) & ~others.eq(own, axis=0).any(axis=1) & own.notna()).any():
        raise _which_is_the_label(table, header, rivals)


def _refuse_truth_in_the_same_words(table: Table, header: str) -> None:
    """`ground_truth` or `gold` is most often a reference answer, but not in the labels' words."""
    own = pd.Series(table.values("label")[:_ROWS_LOOKED_AT]).astype("str").str.lower()
    for name in table.frame.columns:
        if PERHAPS_TRUTH.fullmatch(column_key(name)):
            # A reference is a list by now.
            said = as_typed(table.frame[name].head(_ROWS_LOOKED_AT)).str.strip('["] ').str.lower()
            said = said.mask(said == "").reset_index(drop=True)
            differ = ((said != own) & said.notna() & own.notna()).any()
            if differ and set(said.dropna()) == set(own.dropna()):
                raise _which_is_the_label(table, header, [table.sources.get(name, name)])


def _which_is_the_label(table: Table, header: str, rivals: Sequence[str]) -> InputError:
    return about_columns(
        msg(
            "{table}: {names} could each hold the human labels, and they differ. Say which does, "
            "with {option}.",
            table=table.name,
            names=quoted([header, *rivals]),
            option=column_option("label", rivals[0]),
        ),
        label=rivals[0],
    )


def check_not_the_labels(table: Table, column: str, dataset: Dataset) -> None:
    """Stop where a judge would be measured against its own verdicts."""
    header, ours = dataset.sources.get("label", ""), dataset.sources
    same_rows = table.name == ours.get("file") and table.sources.get("rows") == ours.get("rows")
    if same_rows and table.sources.get(column) == header:
        raise InputError(
            msg(
                "{table}: the same cells of '{header}' would be the labels and the verdicts. Tell "
                "them apart with `--rows labels.COLUMN=VALUE --rows verdicts.COLUMN=VALUE`.",
                table=table.name,
                header=header,
            )
        )
    one_sheet = table.frame is dataset.samples or same_rows
    is_score = column_key(column).endswith(("score", "分数", "得分"))
    if not (one_sheet and is_score and "label" in table and "unnamed" in ours):
        return
    scores = numbers(table.frame[column])
    pairs = pd.DataFrame({"label": table.values("label"), "score": scores}).dropna()
    distinct = pairs.drop_duplicates()
    twins = len(distinct) == 2 and bool((distinct.nunique() == 2).all())
    if (
        twins
        and set(distinct["score"]) == {0, 1}
        and (len(pairs) >= _FEWEST_TO_TELL or "explanation" in table)
    ):
        raise InputError(
            msg(
                "'{header}' only repeats '{column}', so both may be the judge's, as Phoenix "
                "writes them. Say which column holds the human labels, with {option}.",
                header=header,
                column=column,
                option=column_option("label"),
            )
        )


def label_sources(rows: Table, options: ReadOptions) -> dict[str, str]:
    """Where the labels came from. `unnamed` is there if only a bare `label` header says so."""
    found = {
        name: rows.sources[name] for name in ("label", "rater", "rows") if name in rows.sources
    }
    bare = "label" not in options.columns and column_key(found.get("label", "")) in EITHER_SIDE
    return found | {"file": rows.name} | ({"unnamed": ""} if bare else {})


def warn_of_bad_ones(
    table: Table, headers: Sequence[str], cells: pd.Categorical | None, options: ReadOptions
) -> None:
    """Warn where 1 passes in a column named for a fault. `cells` is None for scores."""
    keys = {name: column_key(name) for name in headers}
    bad = [name for name, key in keys.items() if _BAD.search(key) and not _NEGATED.search(key)]
    if bad and cells is None:
        table.warn(
            msg(
                "a high '{bad}' is read as a pass. If it is bad, give `--lower-is-better`.",
                bad=bad[0],
            )
        )
    elif bad and cells is not None:
        for text in cells.remove_unused_categories().categories:
            yes = plain(text) in ("1", "1.0", "true", "yes", "y", "是")
            if yes and own_word(text, options.label_words) is None:
                no = {"true": "false", "yes": "no", "y": "n", "是": "否"}.get(plain(text), "0")
                table.warn(
                    msg(
                        "{text} in '{bad}' is read as a pass. If it marks a bad answer, give "
                        "`--label-word {text}=fail --label-word {no}=pass`.",
                        text=text,
                        bad=bad[0],
                        no=no,
                    )
                )
                return


def check_not_a_review(table: Table, header: str, options: ReadOptions) -> None:
    """A column such as `human_agrees` is about the judge, and not about the answer."""
    if not _REVIEW.search(column_key(header)) or "judge_correct" in options.columns:
        return
    problem = msg(
        "'{header}' may say whether the judge was right, and not whether the answer is good. If "
        "so, name it with {option}, and not as `label`.",
        header=header,
        option=column_option("judge_correct", header),
    )
    if "label" not in options.columns:
        raise about_columns(
            msg("{table}: {problem}", table=table.name, problem=problem), judge_correct=header
        )
    table.warn(problem)


def reviews_as_labels(options: ReadOptions) -> ReadOptions:
    """The options with which a `judge_correct` column is read, for `labels_from_reviews`."""
    if not (column := options.columns.get("judge_correct")):
        return options
    return options.model_copy(update={"columns": options.columns | {"label": column}})


def labels_from_reviews(dataset: Dataset, verdicts: Sequence[Verdicts]) -> Dataset:
    """Where people said whether the first judge was right, what they thereby said of the answer."""
    if not verdicts or {dataset.scale, verdicts[0].judges[0].scale} != {BINARY}:
        raise InputError(
            msg("`judge_correct` needs yes or no, and a recorded judge's pass or fail.")
        )
    judge, table = verdicts[0].judges[0], verdicts[0].table
    calls = table[(table["judge"] == judge.name) & table["failure"].isna()].drop_duplicates("id")
    by_score = judge.upright(calls["score"]) >= judge.score_threshold
    passed = by_score.where(calls["verdict"].isna(), calls["verdict"] == "pass")
    said = dataset.labels["id"].map(passed.set_axis(calls["id"].astype("str")))
    if said.isna().any():
        ids = quoted(dataset.labels["id"][said.isna()])
        raise InputError(
            msg(
                "'{name}' gave no verdict to review on {ids}. Label the answers.",
                name=judge.name,
                ids=ids,
            )
        )
    labels = np.where(said == (dataset.labels["label"] == "pass"), "pass", "fail")
    warning = quoting_data(
        msg(
            "The labels come from people's review of '{name}'. People who see a verdict tend to "
            "accept it, so confirm the result on blind labels.",
            name=judge.name,
        )
    )
    return replace(
        dataset, labels=dataset.labels.assign(label=labels), warnings=(*dataset.warnings, warning)
    )
