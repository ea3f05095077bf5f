"""Calls a second, and peak memory, against a loopback server: `python -m benchmarks.calling_rate`.

The server and each client run in a process of their own.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

LATENCY = 0.2
SECONDS = 6
CHUNK = 5000
SPAWN = multiprocessing.get_context("spawn")

_TEXT = json.dumps({"explanation": "Every claim is in the passages.", "verdict": "pass"})
# One body that both APIs accept, so that the server need not read the request.
_BODY = json.dumps(
    {
        "model": "m",
        "choices": [{"message": {"content": _TEXT}, "finish_reason": "stop"}],
        "content": [{"type": "text", "text": _TEXT}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 20},
    }
).encode()
_RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
    len(_BODY),
    _BODY,
)


def serve(latency: float, port: Connection) -> None:
    """Bare sockets, so that the server is never what limits the rate."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
                await asyncio.sleep(latency)
                writer.write(_RESPONSE)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen() -> None:
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=2048)
        port.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


def samples(start: int, end: int) -> list[dict[str, Any]]:
    """About 4 KB a request, with the rubric."""
    passages = ["The warranty covers parts and labour for two years. " * 12] * 3
    return [
        {"id": str(n), "question": "How long?", "contexts": passages, "answer": f"{n} years."}
        for n in range(start, end)
    ]


def judge(api: str, url: str, concurrency: int) -> dict[str, Any]:
    return {"name": api, "model": f"{api}/m", "base_url": url, "concurrency": concurrency}


def bare_rate(url: str, concurrency: int, calls: int) -> float:
    import aiohttp

    async def call_all() -> float:
        left = iter(samples(0, calls))
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

            async def work() -> None:
                for sample in left:
                    async with session.post(url, json=[sample, sample]) as response:
                        await response.json()

            started = time.perf_counter()
            await asyncio.gather(*(work() for _ in range(concurrency)))
            return calls / (time.perf_counter() - started)

    return asyncio.run(call_all())


def runner_rate(api: str, url: str, concurrency: int, calls: int) -> float:
    """From the first request to the last reply on disk, after one call has loaded the SDK."""
    from calibrate.judges.config import JudgeConfig
    from calibrate.runner.runner import Runner
    from calibrate.runner.store import Store

    config, rows = JudgeConfig(**judge(api, url, concurrency)), samples(0, calls)
    with (
        TemporaryDirectory() as folder,
        Store(Path(folder, "store")) as store,
        Runner([config], store) as runner,
    ):
        runner.ask(samples(-1, 0))
        started = time.perf_counter()
        runner.ask(rows)
        seconds = time.perf_counter() - started
        assert all(row["verdict"] == "pass" for row in runner.read(api, rows))
    return calls / seconds


def runner_memory(url: str, calls: int) -> float:
    from calibrate.judges.config import JudgeConfig
    from calibrate.runner.runner import Runner
    from calibrate.runner.store import Store

    with (
        TemporaryDirectory() as folder,
        Store(Path(folder, "store")) as store,
        Runner([JudgeConfig(**judge("openai", url, 64))], store) as runner,
    ):
        for start in range(0, calls, CHUNK):
            rows = samples(start, start + CHUNK)
            runner.ask(rows)
            assert all(row["verdict"] for row in runner.read("openai", rows))
    return peak_megabytes()


def study_memory(url: str, calls: int) -> float:
    import calibrate

    with TemporaryDirectory() as folder:
        rows = [row | {"label": ("pass", "fail")[n % 2]} for n, row in enumerate(samples(0, 1000))]
        Path(folder, "samples.jsonl").write_text("\n".join(map(json.dumps, rows)))
        judges = [judge("openai", url, 64) | {"repeats": calls // len(rows)}]
        study = Path(folder, "study.yaml")
        study.write_text(json.dumps({"samples": "samples.jsonl", "judges": judges}))
        result = calibrate.run(study, notify=lambda _: None)
        assert result.findings.verdicts.judges[0].usage.calls == calls
    return peak_megabytes()


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(measure: Callable[..., float], *arguments: Any) -> float:
    with ProcessPoolExecutor(1, SPAWN) as process:
        return process.submit(measure, *arguments).result()


def report_rates(url: str) -> None:
    for concurrency in (64, 256):
        ideal = concurrency / LATENCY
        calls = round(ideal * SECONDS)
        rates = {"bare aiohttp": apart(bare_rate, url, concurrency, calls)}
        for api in ("openai", "anthropic"):
            rates[api] = apart(runner_rate, api, url, concurrency, calls)
        for client, rate in rates.items():
            print(
                f"{concurrency:3} in flight, {client:12} {rate:5.0f}/s {rate / ideal:4.0%} of ideal"
            )


def report_memory(url: str) -> None:
    for name, measure in (("runner, in chunks", runner_memory), ("calibrate.run", study_memory)):
        for calls in (10_000, 100_000):
            print(f"{name:17} {calls:7,} calls {apart(measure, url, calls):4.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="measure memory instead of rate")
    memory = parser.parse_args().memory
    ours, theirs = SPAWN.Pipe()
    server = SPAWN.Process(target=serve, args=(0 if memory else LATENCY, theirs), daemon=True)
    server.start()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    (report_memory if memory else report_rates)(f"http://127.0.0.1:{ours.recv()}/v1")
    server.terminate()


if __name__ == "__main__":
    main()
