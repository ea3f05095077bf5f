"""Run the demo's studies. Each is an ordinary study file, which the user can edit and run again."""

from collections.abc import Iterator
from pathlib import Path

from calibrate._certify.factors import factor_effects
from calibrate._check.api import check
from calibrate._run.api import run
from calibrate.core.starter_files import STARTER_LAB
from calibrate.data.public.figures import FIGURES
from calibrate.labelling.split import split
from calibrate.results.demo import DemoResult
from calibrate.runner.run_state import ProgressCallback
from calibrate.study.init import init, write_missing

_STUDIES = Path(__file__).with_name("studies")
_PUBLIC_SETS = ("llmbar", "mtbench", "mtrag")
_DEV_SHARE = 0.4


def run_demo(out: Path, language: str, progress: ProgressCallback | None = None) -> DemoResult:
    """The live run is saved in `out`, and each public set's result in a folder of its name."""
    studies = _make_lab(out / "demo-lab")
    folders = {name: out / name for name in _PUBLIC_SETS} | {"starter": out}
    found = {
        name: run(
            studies / f"{name}.yaml",
            out=folder,
            language=language,
            progress=progress,
            notify=lambda _: None,  # Each result keeps its warnings, and its report shows them.
        ).findings
        for name, folder in folders.items()
    }
    llmbar = found["llmbar"].result
    best = llmbar.recommended or next(iter(llmbar.judges))
    effects = factor_effects(found["llmbar"])
    return DemoResult(
        results={name: findings.result for name, findings in found.items()},
        folders=folders,
        studies=studies,
        reasoning_first=next((each for each in effects if each.factor == "reasoning_first"), None),
        checked=best,
        check_reasons=check(folders["llmbar"], best, study=studies / "llmbar.yaml").reasons,
    )


def _make_lab(lab: Path) -> Path:
    """Returns the folder of its studies, where their replies and their ledger are kept too."""
    init(lab)
    write_missing(lab, _files())
    divided = lab / "studies" / "starter-split.jsonl"
    if not divided.exists():
        split(STARTER_LAB / "human_labels/starter/samples.jsonl", dev=_DEV_SHARE, out=divided)
    return divided.parent


def _files() -> Iterator[tuple[Path, bytes]]:
    for study in _STUDIES.glob("*.yaml"):
        yield Path("studies", study.name), study.read_bytes()
    tables = (table for name in _PUBLIC_SETS for table in (FIGURES / name).glob("*.csv"))
    for path in (FIGURES / "README.md", *tables):
        yield "public" / path.relative_to(FIGURES), path.read_bytes()
