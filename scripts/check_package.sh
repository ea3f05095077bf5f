#!/bin/sh
# Install the package outside the checkout, from a wheel and from a git URL, and use it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.tools/bin/uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use_from() {
    echo "Installing $2"
    mkdir "$scratch/$1" && cd "$scratch/$1"
    "$uv" venv --quiet --python python3 ../"$1-env"
    "$uv" pip install --quiet --python ../"$1-env" "$2"
    PATH=$scratch/$1-env/bin:$PATH

    calibrate init >/dev/null
    calibrate run judges/starter.yaml --out reports/run >/dev/null
    calibrate certify human_labels/starter/samples.jsonl \
        --labels human_labels/starter/labels.csv \
        --verdicts reports/run/verdicts.csv --out reports/certify >/dev/null
    python - <<'PYTHON'
from importlib.resources import files
from pathlib import Path

import calibrate

for name in ("py.typed", "_demo/studies/llmbar.yaml", "data/public/figures/llmbar/labels.csv"):
    assert files("calibrate").joinpath(name).is_file(), name
asked, recorded = (calibrate.Result.load(f"reports/{name}") for name in ("run", "certify"))
assert recorded.to_frame()["agreement"].to_dict() == asked.to_frame()["agreement"].to_dict()
assert Path("reports/certify/report.html").stat().st_size > 10_000
assert len(list(Path("notebooks").glob("*.ipynb"))) == 4
PYTHON
}

# A repository of the files as they stand, so that uncommitted changes are checked too.
git init --quiet "$scratch/repository"
snapshot() { git --git-dir="$scratch/repository/.git" --work-tree="$root" "$@"; }
snapshot add --all
snapshot -c user.name=check -c user.email=check@localhost -c commit.gpgsign=false \
    commit --quiet --message "Snapshot"

"$uv" build --quiet --wheel --out-dir "$scratch/dist" "$root"
(use_from wheel "$(echo "$scratch"/dist/*.whl)")
(use_from git "git+file://$scratch/repository")
echo "init, run and certify work from both."
