"""What a kind of judge implements: a `Client` that sends requests, and a `Judge` that writes
them and parses the replies. Raw replies are stored, so parsing them again is free."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import pandas as pd

from calibrate.core.records import FailureKind
from calibrate.core.scales import Scale
from calibrate.judges.config import JudgeConfig
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import Json as Json
from calibrate.rubrics.samples import Sample as Sample


class Tokens(NamedTuple):
    input_tokens: int = 0
    """All input, the cached part included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0


NO_TOKENS = Tokens()


@dataclass(frozen=True)
class ParsedReply:
    """What one reply says. For a pair, `a` is the answer that was shown first."""

    verdict: str | None = None
    score: float | None = None
    confidence: float | None = None
    failure: FailureKind | None = None
    explanation: str | None = None
    """The judge's own words; on a failure, the cause and the setting that may fix it."""
    details: Json | None = None
    model: str | None = None
    tokens: Tokens = NO_TOKENS
    warning: str | None = None
    """Something odd about the call. The text is fixed, so that equal warnings can be counted."""


class CallError(Exception):
    """No reply arrived. Nothing is stored, so the next run asks again."""


class OutageError(CallError):
    """A server or the network failed, which says nothing of the judge or the item."""


class TransientError(OutageError):
    """The same call may well work in a moment, so it is retried."""

    def __init__(
        self, message: str, *, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.throttled = status in (429, 503, 529)


class UnreachableError(TransientError):
    """No connection could be made. If that outlasts the retries, the judge is stopped."""


class RejectedError(CallError):
    """The server refused a request without saying whether the item or a setting is at fault."""


class FatalError(CallError):
    """No call of this judge can work until the user fixes something."""


class AccountError(FatalError):
    """The key or its account is refused, which stops every judge that uses it there."""


class QueueFullError(FatalError):
    """A batch holds more tokens than may wait at the provider at once."""


class NotRunError(CallError):
    """A batch expired, or was cancelled, before this request was reached."""


@dataclass(frozen=True)
class BatchState:
    """A batch at the provider."""

    id: str
    ended: bool
    described: Json
    failure: FatalError | None = None
    """Why the whole batch was refused."""


class BatchService(ABC):
    """A provider's service that answers many requests later, at a lower price."""

    max_batch_requests: ClassVar[int]
    max_batch_bytes: ClassVar[int]

    @abstractmethod
    def batch_line(self, key: str, request: Json) -> bytes:
        """One request, as the batch service takes it."""

    @abstractmethod
    async def stage_batch(self, lines: Sequence[bytes]) -> str:
        """Do what comes before paying; return a mark by which the batch can be found again."""

    @abstractmethod
    async def create_batch(self, lines: Sequence[bytes], mark: str) -> str:
        """Submit the batch, once, and return its id."""

    @abstractmethod
    async def find_batches(self, mark: str, since: float) -> list[str]:
        """The ids of batches that may be the one submitted with `mark`, oldest first."""

    @abstractmethod
    async def batch_state(self, batch_id: str) -> BatchState:
        """How far a batch is."""

    @abstractmethod
    def batch_results(self, state: BatchState) -> AsyncIterator[tuple[str, Json | CallError]]:
        """Each line of an ended batch, by its key, in any order."""


class Client(ABC):
    """Sends requests to a model. The store, retries, pacing and budget need nothing more."""

    config: JudgeConfig
    endpoint: str
    """Where requests go, as it may be written."""
    batch_size: int = 1
    """How many requests `send` takes at once."""
    account: str = ""
    """Tells apart the keys that are used at one endpoint. Never the key itself."""
    batch_service: BatchService | None = None
    states_retirement: bool = False
    """Whether `retirement` is called when `check_retirement` is unset."""

    @property
    def keyed_endpoint(self) -> str:
        """With the request and the repeat, it keys the reply store. It may hold an API key."""
        return self.endpoint

    def shown(self, request: Json) -> Json:
        """A request as it may be printed."""
        return request

    def settings(self) -> Json:
        """The settings that a certificate holds in another form than they were typed in."""
        return {}

    def check_ready(self) -> None:  # noqa: B027
        """Raise `InputError` if a key or package is missing. Runs only when calls are due."""

    @abstractmethod
    async def send(self, requests: Sequence[Json]) -> list[Json]:
        """The raw reply to each request, or `CallError`."""

    def tokens(self, reply: Json) -> Tokens:
        return NO_TOKENS

    async def retirement(self) -> str | None:
        """The ISO date on which the provider retires the model, or `CallError`."""
        return None

    async def close(self) -> None:  # noqa: B027
        """Release connections or model weights."""


class Judge(ABC):
    """Turns a sample into a request, and the reply into a verdict."""

    client: Client
    versions: Json
    """For its certificate: the versions of the code, prompt or weights behind its verdicts."""

    def __init__(self, config: JudgeConfig, rubric: Rubric) -> None:
        self.config = config
        self.rubric = rubric
        self.scale = Scale.parse(config.scale)

    def check_samples(self, samples: pd.DataFrame) -> None:
        """Raise `InputError` if it cannot judge these samples."""
        if not self.config.kind.reads_any_column:
            self.rubric.check_samples(samples, self.scale)

    @abstractmethod
    def request(self, sample: Sample) -> Json:
        """Everything that decides the reply, for a sample exactly as it is to be shown."""

    @abstractmethod
    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        """What a reply says. Never raises: an odd reply is a failure of the right kind."""


class InProcessJudge(Judge, Client):
    """A judge that computes its own replies."""

    def __init__(self, config: JudgeConfig, rubric: Rubric) -> None:
        super().__init__(config, rubric)
        self.client = self
        self.endpoint = config.model
