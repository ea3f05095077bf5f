"""The recipes, run with the real libraries. docs/other-tools.md says how to set them up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from calibrate.core.starter_files import STARTER_LAB
from tests.calling.labs import write_study
from tests.calling.scripted_server import ScriptedServer
from tests.judges.helpers import warranty_samples

pytestmark = pytest.mark.live


def as_ragas_asks(asked):
    faulty = "forever" in json.dumps(asked.body)
    claim = "It lasts forever." if faulty else "It lasts 2 years."
    if "reason" in asked.system:
        return json.dumps(
            {"statements": [{"statement": claim, "reason": "", "verdict": int(not faulty)}]}
        )
    return json.dumps({"statements": [claim]})


def as_deepeval_asks(asked):
    faulty = "forever" in json.dumps(asked.body)
    verdict = {"verdict": "no" if faulty else "yes", "reason": "Scripted."}
    claims = ["It lasts forever." if faulty else "It lasts 2 years."]
    replies = {
        "truths": ["2 years."],
        "claims": claims,
        "verdicts": [verdict],
        "reason": "Scripted.",
    }
    return json.dumps({key: replies[key] for key in asked.schema["properties"]})


def as_trulens_asks(asked):
    if "STATEMENT" not in json.dumps(asked.body).upper() or asked.user.startswith("The warranty"):
        return asked.user
    score = 0 if "forever" in asked.user else 3
    return json.dumps({"criteria": "Support.", "supporting_evidence": "Scripted.", "score": score})


@pytest.mark.parametrize(
    ("library", "function", "script"),
    [
        ("ragas", "faithfulness", as_ragas_asks),
        ("deepeval", "faithfulness", as_deepeval_asks),
        ("trulens", "groundedness", as_trulens_asks),
    ],
)
def test_a_recipe_judges_a_study_and_a_rerun_makes_no_call(tmp_path, library, function, script):
    python = os.environ.get(f"{library.upper()}_PYTHON")
    if not python:
        pytest.skip(f"set {library.upper()}_PYTHON to the Python of an environment with {library}")
    recipe = f"{library}_judge"
    (tmp_path / f"{recipe}.py").write_bytes(
        (STARTER_LAB / f"judges/recipes/{recipe}.py").read_bytes()
    )
    judge = {"name": library, "model": f"python/{recipe}:{function}", "concurrency": 2}
    study = write_study(tmp_path, [judge], warranty_samples(6))
    host = sys.executable if library == "trulens" else python
    with ScriptedServer(script) as server:
        environment = os.environ | {
            "OPENAI_BASE_URL": server.openai_url,
            "OPENAI_API_KEY": "made-up",
            "RAGAS_DO_NOT_TRACK": "true",
            "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
            "TRULENS_OTEL_TRACING": "0",
        }
        calls = []
        for _ in range(2):
            command = [host, "-m", "calibrate", "run", study, "--out", "out"]
            subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)
            calls.append(len(server.asked))
    result = json.loads(Path(tmp_path, "out/result.json").read_bytes())
    assert result["judges"][library]["metrics"]["agreement"]["estimate"] == 1
    assert calls[0] == calls[1] >= 6
    body = server.asked[0].body
    assert (body.get("max_completion_tokens") or body.get("max_tokens") or 4096) >= 4096
