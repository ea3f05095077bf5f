"""Any Python function, plain or async, as a judge."""

import asyncio
import inspect
import json
import math
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from functools import cache, cached_property
from hashlib import sha256
from importlib import import_module, invalidate_caches
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import listed, msg, quoting_data, sentences
from calibrate.core.records import FAILURE_KINDS
from calibrate.judges.chat.environment import likely_secrets
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    CallError,
    InProcessJudge,
    Json,
    OutageError,
    ParsedReply,
    Sample,
)
from calibrate.judges.kinds import JudgeKind
from calibrate.judges.parsing.reply_labels import label_of
from calibrate.judges.scores import on_scale
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import is_missing

ALGORITHM = 1
_KEYS = ("verdict", "score", "confidence", "explanation", "failure", "model")
_IMPORTED: dict[ModuleType, bytes | None] = {}


def find_function(
    config: JudgeConfig, where: str, argument: str
) -> tuple[ModuleType, Callable[..., Any]]:
    """Find `python/module:function` beside the study file, or else among installed modules."""
    module_name, _, name = config.model_id.rpartition(":")
    if not module_name or not name:
        raise InputError(
            msg(
                "{where}: write '{model}' as python/module:function.",
                where=where,
                model=config.model,
            )
        )
    try:
        module = _load(module_name.removesuffix(".py"), config.folder.resolve())
    except Exception as error:
        raise InputError(
            msg(
                "{where}: '{module}' cannot be imported: {kind}: {error}. It is looked "
                "for in {folder}, then among installed modules.",
                where=where,
                module=module_name,
                kind=type(error).__name__,
                error=error,
                folder=config.folder.resolve(),
            )
        ) from None
    try:
        function = attrgetter(name)(module)
    except AttributeError:
        public = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(
            sentences(
                msg(
                    "{where}: '{module}' has no function '{name}'.",
                    where=where,
                    module=module_name,
                    name=name,
                ),
                suggest(name, public),
            )
        ) from None
    try:
        inspect.signature(function).bind({})
    except (TypeError, ValueError):
        raise InputError(
            msg(
                "{where}: '{name}' must be a function of one argument, the {argument}.",
                where=where,
                name=name,
                argument=argument,
            )
        ) from None
    return module, function


def _load(name: str, base_dir: Path) -> ModuleType:
    if str(base_dir) not in sys.path:
        sys.path.append(str(base_dir))
    invalidate_caches()
    path = base_dir / f"{name if '/' in name else name.replace('.', '/')}.py"
    if path.is_file() and not (path.parent / "__init__.py").is_file():
        return _run_source(path, path.read_bytes())
    module = import_module(name.replace("/", "."))
    source = _file_of(module)
    if _IMPORTED.setdefault(module, source) != source:
        raise ImportError(
            msg("it was edited after this process imported it, so restart the process")
        )
    return module


@cache
def _run_source(path: Path, source: bytes) -> ModuleType:
    """Once for each text of the file: after an edit, `import` would give the code of before."""
    module = ModuleType(f"calibrate_judge_{sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module


def _file_of(module: ModuleType) -> bytes | None:
    path = Path(getattr(module, "__file__", None) or "")
    return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None


def _source_hash(module: ModuleType, function: Callable[..., Any]) -> str:
    """Of the named module and the one that defines the function; in a notebook, of the function."""
    digest = sha256()
    for source in dict.fromkeys([module, inspect.getmodule(function) or module]):
        if text := _file_of(source):
            digest.update(text)
        elif inspect.isfunction(function):
            try:
                digest.update(inspect.getsource(function).encode())
            except OSError:
                digest.update(
                    function.__code__.co_code + repr(function.__code__.co_consts).encode()
                )
    return digest.hexdigest()


async def call_function(
    function: Callable[..., Any], argument: Any, threads: ThreadPoolExecutor
) -> Any:
    """What a user's function returns, whether it is plain or async."""

    def start() -> Any:
        try:
            return function(argument)
        except StopIteration as error:
            # A future cannot carry this one exception, and would never finish.
            raise RuntimeError("StopIteration") from error

    returned = await asyncio.get_running_loop().run_in_executor(threads, start)
    return await returned if inspect.isawaitable(returned) else returned


def call_error(error: BaseException, name: str, secrets: Sequence[str]) -> CallError:
    """What a user's function raised, with no key in it."""
    said = f"{type(error).__name__}: {error}"
    for secret in secrets:
        said = said.replace(secret, "[key]")
    cause = quoting_data(msg("{name} raised {error}", name=name, error=said))
    return (OutageError if _is_outage(error) else CallError)(cause)


class FunctionJudge(InProcessJudge):
    def __init__(self, config: JudgeConfig, rubric: Rubric) -> None:
        super().__init__(config, rubric)
        where = msg("The judge '{name}'", name=config.name)
        module, self._function = find_function(config, where, "sample")
        # An edit to the source asks afresh, and ends the judge's certificate.
        self.fingerprint = _source_hash(module, self._function)
        self.versions = {"algorithm": ALGORITHM, "fingerprint": self.fingerprint}
        self._threads = ThreadPoolExecutor(config.concurrency)

    def request(self, sample: Sample) -> Json:
        shown = {
            name: None if is_missing(cell) else cell
            for name, cell in sample.items()
            if name != "label"
        }
        return {"algorithm": ALGORITHM, "source": self.fingerprint, "sample": _as_json(shown)}

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        return [{"returned": await self._call(request["sample"])} for request in requests]

    async def _call(self, sample: Json) -> Any:
        try:
            return _as_json(await call_function(self._function, deepcopy(sample), self._threads))
        except (Exception, SystemExit) as error:
            raise call_error(error, self.endpoint, self._secrets) from error

    @cached_property
    def _secrets(self) -> list[str]:
        return likely_secrets(self.config.folder)

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        returned = reply["returned"]
        if isinstance(returned, dict):
            fields = returned
        else:
            is_score = isinstance(returned, float) and self.scale.task != "graded"
            fields = {"score" if is_score else "verdict": returned}
        parsed = ParsedReply(explanation=_text(fields, "explanation"), model=_text(fields, "model"))
        if fields.get("failure") in FAILURE_KINDS:
            return replace(parsed, failure=fields["failure"])
        if problem := self._problem(fields):
            shown = json.dumps(returned, ensure_ascii=False)[:300]
            cause = msg("The function returned {value}: {problem}.", value=shown, problem=problem)
            return replace(parsed, failure="unreadable", explanation=quoting_data(cause))
        verdict = label_of(fields.get("verdict"), self.scale)
        score, confidence = fields.get("score"), fields.get("confidence")
        parsed = replace(parsed, verdict=verdict, score=score, confidence=confidence)
        return on_scale(parsed, self.scale)

    def _problem(self, fields: Json) -> str | None:
        verdict, score = fields.get("verdict"), fields.get("score")
        if verdict is None and score is None:
            return msg("no verdict and no score. A mapping's keys are {keys}", keys=listed(_KEYS))
        if verdict is not None and label_of(verdict, self.scale) is None:
            return msg(
                "not a label of the scale {scale}. Return a score as {example}",
                scale=self.scale,
                example="{'score': 0.8}",
            )
        own_range = self.scale.task == "binary" and not 0 <= self.config.score_threshold <= 1
        for key in ("score", "confidence"):
            number = fields.get(key)
            if number is None:
                continue
            if not isinstance(number, int | float):
                return msg("its {key} is not a number", key=key)
            if not 0 <= number <= 1 and not (key == "score" and own_range):
                return msg("its {key} is not from 0 to 1", key=key)
        return None

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


KIND = JudgeKind(FunctionJudge, reads_any_column=True)


def _text(fields: Json, key: str) -> str | None:
    return None if fields.get(key) is None else str(fields[key])


def _as_json(value: Any) -> Any:
    """NumPy's numbers become Python's, and NaN, which tools return on failure, becomes null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else repr(value)


def _is_outage(error: BaseException) -> bool:
    """Whether a service that the function calls has failed. Each library has its own errors."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    for each in chain:
        status = getattr(getattr(each, "response", each), "status_code", None)
        if isinstance(status, int) and (status >= 500 or status in (401, 402, 407, 408, 429)):
            return True
        names = " ".join(kind.__name__ for kind in type(each).__mro__)
        if re.search("Connect|Timeout|Proxy|RateLimit", names):
            return True
    return False
