"""DeepEval's saved run: a row for each test case, with columns such as `Faithfulness.score`."""

from typing import Any

from calibrate.data.formats.json_files import JsonLayout, is_records
from calibrate.data.importers.importer import Importer


def _test_cases(run: dict[str, Any]) -> list[Any] | None:
    """They stand beside other lists, such as a summary of each metric."""
    return run["testCases"] if is_records(run.get("testCases")) else None


IMPORTER = Importer(JsonLayout(_test_cases, named_lists=("metricsData", "metrics_data")))
