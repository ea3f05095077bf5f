"""TruLens's groundedness as a judge: `model: python/recipes/trulens_judge:groundedness`.

TruLens needs older releases of openai and rich than calibrate does, so each calling thread runs
this file in TruLens's own environment, whose Python is named in TRULENS_PYTHON.
"""

import json
import os
import sys
import threading
from subprocess import PIPE, Popen

MODEL = "gpt-6-luna"
_thread = threading.local()


def groundedness(sample):
    if not hasattr(_thread, "worker") or _thread.worker.poll() is not None:
        command = [os.environ["TRULENS_PYTHON"], __file__]
        _thread.worker = Popen(command, stdin=PIPE, stdout=PIPE, text=True)
    print(json.dumps(sample), file=_thread.worker.stdin, flush=True)
    if not (reply := _thread.worker.stdout.readline()):
        raise RuntimeError(f"TruLens ended with status {_thread.worker.wait()}")
    return json.loads(reply)


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr  # TruLens prints messages of its own
    from trulens.core.metric.metric import GroundednessConfigs
    from trulens.providers.openai import OpenAI

    provider = OpenAI(model_engine=MODEL)
    # By default it downloads an English sentence splitter, and runs eval() on a model's reply.
    configs = GroundednessConfigs(use_sent_tokenize=False, filter_trivial_statements=False)
    for sample in map(json.loads, sys.stdin):
        score, reasons = provider.groundedness_measure_with_cot_reasons(
            "\n\n".join(sample["contexts"]), sample["answer"], groundedness_configs=configs
        )
        reply = {"score": score, "explanation": str(reasons), "model": MODEL}
        print(json.dumps(reply), file=replies, flush=True)
