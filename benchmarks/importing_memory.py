"""Peak memory of `calibrate import` on 100,000 traces: `python -m benchmarks.importing_memory`."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

TRACES = 100_000


def records() -> Iterator[dict]:
    """Langfuse's layout, one kind after another, so that no trace is whole before the end."""
    for kind in ("RETRIEVER", "GENERATION", "SPAN"):
        for number in range(TRACES):
            question, answer = f"Where is order {number}?", f"Order {number} left today. " * 12
            passages = [f"Depot {number + page} ships daily. 📦 " * 20 for page in range(3)]
            given, got = {
                "RETRIEVER": (question, [{"text": passage} for passage in passages]),
                "GENERATION": ([{"role": "user", "content": f"{passages} {question}"}], answer),
                "SPAN": ({"question": question}, {"answer": answer}),
            }[kind]
            yield {
                "id": f"{kind}{number}",
                "traceId": f"t{number}",
                "parentObservationId": None if kind == "SPAN" else f"SPAN{number}",
                "type": kind,
                "startTime": number,
                "sessionId": f"s{number // 4}",
                "input": given,
                "output": got,
            }
    for name, source in [("right", "ANNOTATION"), ("checker", "EVAL"), ("thumbs", "API")]:
        for number in range(TRACES):
            yield {"traceId": f"t{number}", "name": name, "source": source, "value": number % 2}


def main() -> None:
    with TemporaryDirectory() as scratch:
        export = Path(scratch, "export.json")
        with export.open("w", encoding="utf-8") as file:
            for place, record in enumerate(records()):
                file.write(
                    ("," if place else '{"data": [') + json.dumps(record, ensure_ascii=False)
                )
            file.write("]}")
        command = [sys.executable, "-m", "calibrate", "import", str(export), "--out", scratch]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status:
            sys.exit("calibrate import failed; the reason is above.")
        print(
            f"{TRACES:,} traces in {export.stat().st_size / 1e6:.0f} MB: "
            f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
        )


if __name__ == "__main__":
    main()
