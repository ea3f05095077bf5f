import re

import nbformat
import pytest
from nbclient import NotebookClient

import calibrate
from tests.conftest import ROOT

# What each notebook's text promises its reader, checked in its own kernel after the last cell.
PROMISED = {
    "1-certification.ipynb": """
assert result.to_frame()["decision"].tolist() == ["certified", "inconclusive", "rejected"]
assert calibrate.check("../reports/notebook-certification", "simulated-98")
""",
    "2-rubric-ab-test.ipynb": """
assert comparison.winner == "new" and len(comparison.fixed) > len(comparison.broken)
effects = calibrate.compare(result).to_dict()["factors"]
assert effects["rubric"][0]["better"] == "new" and effects["reasoning_first"][0]["better"] is None
""",
    "3-quarterly-audit.ipynb": """
assert calibrate.audit(q2, q1).outcome == "steady" and audit.outcome == "alarm"
assert "length_bias" in audit.to_dict()["judges"]["simulated"]["clearly_worse"]
""",
    "4-labelling-on-a-budget.ipynb": """
assert not at_random.certified and result.certified == ["best"] and look <= 150
assert (verdicts[labels["id"]] == truth[labels["id"]]).mean() < (verdicts == truth).mean() - 0.02
""",
}
NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_in_a_new_lab_and_shows_what_it_says(name, tmp_path, cli):
    cli("init", tmp_path)
    notebook = nbformat.read(tmp_path / "notebooks" / name, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(PROMISED[name]))

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<table" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert not any("<Figure" in str(o.get("data")) and "image/png" not in o.data for o in outputs)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_uses_only_the_public_api(name):
    cells = nbformat.read(ROOT / "notebooks" / name, as_version=4).cells
    source = "\n".join(cell.source for cell in cells)
    assert set(re.findall(r"calibrate\.(\w+)", source)) <= set(calibrate.__all__)
    assert "from calibrate" not in source
