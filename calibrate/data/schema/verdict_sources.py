"""The two places where recorded verdicts can be: a table of their own, or the samples' columns."""

from collections.abc import Callable, Sequence
from functools import partial

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Verdicts
from calibrate.data.options import TableSource
from calibrate.data.schema.judge_columns import verdicts_from_columns
from calibrate.data.schema.verdicts import read_verdicts


def verdict_reader(
    verdicts: "TableSource | None", judge: str | Sequence[str]
) -> Callable[..., Verdicts]:
    """A function that takes the data set, and then the keywords of `read_verdicts`."""
    columns = [judge] if isinstance(judge, str) else list(judge)
    if (verdicts is None) != bool(columns):
        raise InputError(
            msg(
                "Say where the verdicts are, in one of two ways: a verdict table (--verdicts "
                "FILE), or verdict columns of the samples (--judge COLUMN)."
            )
        )
    if verdicts is None:
        return lambda dataset, **settings: verdicts_from_columns(dataset, columns, **settings)
    return partial(read_verdicts, verdicts)


def judge_headers(judge: str | Sequence[str]) -> list[str]:
    """The headers that `COLUMN` or `COLUMN=MODEL` may mean."""
    typed = [judge] if isinstance(judge, str) else list(judge)
    return [*typed, *(name.rpartition("=")[0].strip() for name in typed if "=" in name)]
