"""CPU time of the built-in judges alone, without the store: python -m benchmarks.baseline_speed"""

import asyncio
import json
import time

from calibrate.judging import baselines
from calibrate.judging.calls import plan_calls
from calibrate.judging.config import JudgeConfig
from calibrate.judging.rubrics import load_rubric
from calibrate.lab_files import STARTER_LAB

COPIES = 200


def main() -> None:
    lines = (STARTER_LAB / "human_labels/starter/samples.jsonl").read_bytes().splitlines()
    samples = [json.loads(line) for line in lines] * COPIES
    rubric = load_rubric("faithfulness")
    for name in baselines.BASELINES:
        config = JudgeConfig(name=name, model=f"builtin/{name}")
        judge = baselines.build(config, rubric)
        started = time.process_time()
        calls = list(plan_calls(config, rubric, samples))
        requests = [judge.request(call.sample) for call in calls]
        replies = asyncio.run(judge.send(requests))
        for call, request, reply in zip(calls, requests, replies, strict=True):
            call.to_row(name, judge.read(request, reply, call.sample))
        seconds = (time.process_time() - started) * 1e6 / len(samples)
        print(f"{name}: {seconds:.0f} CPU seconds for a million items, from {len(samples):,}")


if __name__ == "__main__":
    main()
