"""A loopback server that speaks the OpenAI and Anthropic APIs and answers as a script says.

    with ScriptedServer(lambda asked: verdict("pass" if "ok" in asked.user else "fail")) as server:
        judge = {"name": "j", "model": "openai/any", "base_url": server.openai_url}
        ...
        assert len(server.asked) == 40

A script takes an `Asked` and returns the reply's text, a `Reply` or an `Http`. It may be async.
Batch requests go to the same script when their batch ends.
"""

import asyncio
import inspect
import json
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web


@dataclass
class Asked:
    api: str
    body: dict
    headers: dict = field(default_factory=dict)
    raw: bytes = b""
    batch: bool = False

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        if self.api == "anthropic":
            return "".join(block["text"] for block in self.body["system"])
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        if self.api == "anthropic":
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


@dataclass
class Reply:
    """A 200 in the asking API's shape. `stop` is its finish or stop reason."""

    text: str | None
    stop: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int = 20
    message: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)
    logprobs: list | None = None

    def body(self, asked):
        sent = self.input_tokens or len(asked.system + asked.user) // 3
        common = {"id": "reply", "model": self.model or asked.model}
        if asked.api == "anthropic":
            return common | {
                "type": "message",
                "role": "assistant",
                "content": [] if self.text is None else [{"type": "text", "text": self.text}],
                "stop_reason": self.stop or "end_turn",
                "usage": {"input_tokens": sent, "output_tokens": self.output_tokens} | self.usage,
                **self.message,
            }
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": self.text} | self.message,
            "finish_reason": self.stop or "stop",
            "logprobs": self.logprobs and {"content": self.logprobs},
        }
        usage = {"prompt_tokens": sent, "completion_tokens": self.output_tokens} | self.usage
        return common | {"object": "chat.completion", "choices": [choice], "usage": usage}


@dataclass
class Http:
    """Any response at all. A body that is text is sent as HTML."""

    status: int
    body: dict | list | str
    headers: dict = field(default_factory=dict)

    def response(self):
        is_text = isinstance(self.body, str)
        return web.Response(
            status=self.status,
            headers=self.headers,
            text=self.body if is_text else json.dumps(self.body),
            content_type="text/html" if is_text else "application/json",
        )


EXPIRED = Http(0, {})
"""For a batch request: the batch ran out of time before it was reached."""
HANG_UP = Http(0, "")
"""Close the connection without a response."""
CUT_SHORT = Http(0, "")
"""Close the connection in the middle of the response's body."""
DRIP = Http(0, "")
"""Answer 200, and then send blank lines for ever."""


def verdict(label, explanation="Scripted."):
    return json.dumps({"explanation": explanation, "verdict": label}, ensure_ascii=False)


def error(status, message, headers=None, **fields):
    return Http(status, {"type": "error", "error": {"message": message, **fields}}, headers or {})


@dataclass
class Batch:
    api: str
    id: str
    requests: list
    input_file_id: str | None = None
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    answers: list | None = None
    failure: dict | None = None


class ScriptedServer:
    def __init__(
        self,
        script=lambda asked: verdict("pass"),
        *,
        latency=0.0,
        remember=True,
        tls=None,
        chat_path="/v1/chat/completions",
    ):
        self._tls = tls
        self._chat_path = chat_path
        self.script = script
        self.latency = latency
        self.remember = remember
        self.asked = []
        self.paths = []
        self.in_flight = 0
        self.most_in_flight = 0
        self.retires = {}
        """A model's name, and the ISO date that `models.retrieve` gives for it."""
        self.batches = {}
        self.batches_end = True
        """While false, batches stay in progress."""
        self.ending = set()
        """The ids of batches that end all the same."""
        self.polls_before_end = 0
        self.create_errors = []
        """Responses for the next batch creations, as (Http, whether the batch is still made)."""
        self.batch_failure = None
        """A message with which OpenAI batches fail validation."""
        self.queue_limit = None
        """The most requests that may wait in OpenAI batches at once."""
        self._files = {}

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def judge(self, api="openai", **settings):
        """A study's entry for a judge at this server."""
        url = self.openai_url if api == "openai" else self.anthropic_url
        return {"name": api, "model": f"{api}/scripted", "base_url": url} | settings

    async def _start(self):
        @web.middleware
        async def note_path(request, handler):
            if self.remember:
                self.paths.append(f"{request.method} {request.path_qs}")
            return await handler(request)

        app = web.Application(client_max_size=2**28, middlewares=[note_path])
        app.add_routes(
            [
                web.post(self._chat_path, self._chat),
                web.post("/v1/messages", self._chat),
                web.post("/{gateway}/v1/chat/completions", self._chat),
                web.get("/v1/models/{model:.+}", self._model),
                web.post("/v1/files", self._upload),
                web.get("/v1/files/{id}/content", self._download),
                web.post("/v1/batches", self._create_batch),
                web.post("/v1/messages/batches", self._create_batch),
                web.get("/v1/batches", self._list_batches),
                web.get("/v1/messages/batches", self._list_batches),
                web.get("/v1/batches/{id}", self._get_batch),
                web.get("/v1/messages/batches/{id}", self._get_batch),
                web.get("/v1/messages/batches/{id}/results", self._results),
            ]
        )
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048, ssl_context=self._tls).start()
        self.anthropic_url = (
            f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        )
        self.openai_url = f"{self.anthropic_url}/v1"

    async def _answer(self, asked):
        if self.remember:
            self.asked.append(asked)
        answer = self.script(asked)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, str):
            answer = Reply(answer)
        return Http(200, answer.body(asked)) if isinstance(answer, Reply) else answer

    async def _chat(self, request):
        raw = await request.read()
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = await self._answer(Asked(_api(request), json.loads(raw), headers, raw))
            await asyncio.sleep(self.latency)
        finally:
            self.in_flight -= 1
        if answer is DRIP:
            response = web.StreamResponse()
            await response.prepare(request)
            while True:
                await response.write(b"\n")
                await asyncio.sleep(0.02)
        if answer is CUT_SHORT:
            request.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
        if answer is HANG_UP or answer is CUT_SHORT:
            request.transport.close()
            return web.Response()
        return answer.response()

    async def _model(self, request):
        model = request.match_info["model"]
        if model not in self.retires:
            return error(404, "No such model.").response()
        day = self.retires[model]
        stated = {"shutdown_date": day, "retires_at": day and f"{day}T00:00:00Z"}
        return web.json_response({"id": model, **stated})

    async def _upload(self, request):
        name = f"file-{len(self._files)}"
        self._files[name] = (await request.post())["file"].file.read()
        return web.json_response({"id": name, "object": "file"})

    async def _download(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    async def _create_batch(self, request):
        refusal, made = self.create_errors.pop(0) if self.create_errors else (None, True)
        if not made:
            return refusal.response()
        body = await request.json()
        batch = Batch(_api(request), f"batch-{len(self.batches)}", [], body.get("input_file_id"))
        if batch.api == "anthropic":
            batch.requests = [(line["custom_id"], line["params"]) for line in body["requests"]]
        else:
            lines = map(json.loads, self._files[batch.input_file_id].splitlines())
            batch.requests = [(line["custom_id"], line["body"]) for line in lines]
        waiting = [
            each for each in self.batches.values() if each.answers is None and not each.failure
        ]
        if self.batch_failure:
            batch.failure = {"message": self.batch_failure}
        elif (
            self.queue_limit and sum(len(b.requests) for b in (*waiting, batch)) > self.queue_limit
        ):
            batch.failure = {"code": "token_limit_exceeded", "message": "The queue is full."}
        self.batches[batch.id] = batch
        return refusal.response() if refusal else web.json_response(self._describe(batch))

    async def _list_batches(self, request):
        newest_first = reversed(self.batches.values())
        data = [self._describe(batch) for batch in newest_first if batch.api == _api(request)]
        return web.json_response({"data": data, "has_more": False})

    async def _get_batch(self, request):
        batch = self.batches.get(request.match_info["id"])
        if batch is None:
            return error(404, "No such batch.").response()
        self.polls_before_end -= 1
        is_due = batch.id in self.ending or (self.batches_end and self.polls_before_end < 0)
        if is_due and batch.answers is None:
            batch.answers = [
                (key, await self._answer(Asked(batch.api, body, batch=True)))
                for key, body in reversed([] if batch.failure else batch.requests)
            ]
        return web.json_response(self._describe(batch))

    def _describe(self, batch):
        ended = batch.answers is not None
        if batch.api == "anthropic":
            counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
            results = f"{self.anthropic_url}/v1/messages/batches/{batch.id}/results"
            return {
                "id": batch.id,
                "created_at": batch.created.isoformat(),
                "processing_status": "ended" if ended else "in_progress",
                "request_counts": counts
                | {"succeeded" if ended else "processing": len(batch.requests)},
                "results_url": results if ended else None,
            }
        described = {
            "id": batch.id,
            "input_file_id": batch.input_file_id,
            "created_at": int(batch.created.timestamp()),
            "status": "in_progress",
        }
        if ended and batch.failure:
            return described | {"status": "failed", "errors": {"data": [batch.failure]}}
        if ended:
            expired = any(answer is EXPIRED for _, answer in batch.answers)
            described["status"] = "expired" if expired else "completed"
            for name, succeeded in (("output_file_id", True), ("error_file_id", False)):
                lines = [
                    _openai_line(key, answer)
                    for key, answer in batch.answers
                    if (answer.status == 200) == succeeded
                ]
                if lines:
                    described[name] = f"{batch.id}-{name}"
                    self._files[described[name]] = _json_lines(lines)
        return described

    async def _results(self, request):
        answers = self.batches[request.match_info["id"]].answers
        return web.Response(body=_json_lines(_anthropic_line(*answer) for answer in answers))


def _api(request):
    return "anthropic" if request.path.startswith("/v1/messages") else "openai"


def _json_lines(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def _openai_line(key, answer):
    if answer is EXPIRED:
        problem = {"code": "batch_expired", "message": "Not reached in time."}
        return {"custom_id": key, "response": None, "error": problem}
    response = {"status_code": answer.status, "body": answer.body}
    return {"custom_id": key, "response": response, "error": None}


def _anthropic_line(key, answer):
    if answer is EXPIRED:
        result = {"type": "expired"}
    elif answer.status == 200:
        result = {"type": "succeeded", "message": answer.body}
    else:
        result = {"type": "errored", "error": answer.body}
    return {"custom_id": key, "result": result}
