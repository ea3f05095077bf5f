"""The one interface that every kind of judge implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from calibrate.core.records import FailureKind

Json = dict[str, Any]
Sample = Mapping[str, Any]


@dataclass(frozen=True)
class ParsedReply:
    """What one reply says. For a pair, `a` is the answer that was shown first."""

    verdict: str | None = None
    score: float | None = None
    confidence: float | None = None
    failure: FailureKind | None = None
    explanation: str | None = None
    """The judge's own words; on a failure, the cause and the setting that may mend it."""
    details: Json | None = None
    model: str | None = None
    input_tokens: int = 0
    """All input, the cached part included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    warning: str | None = None
    """Something odd about the call that the user should hear of, in words that never vary."""


class CallError(Exception):
    """No reply arrived. Nothing is stored, so the next run asks again."""


class TransientError(CallError):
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
    """No call of this judge can work until the user mends something."""


class AccountError(FatalError):
    """The key or its account is refused, which stops every judge that uses it there."""


class Judge(ABC):
    """Asking and reading are apart, so that raw replies can be stored and read again for free."""

    endpoint: str
    """Where requests go. With the request and the repeat, it keys the reply store."""
    batch_size: int = 1
    """How many requests `send` takes at once."""
    account: str = ""
    """Tells apart the keys that are used at one endpoint. Never the key itself."""

    def check_ready(self) -> None:  # noqa: B027
        """Raise `InputError` if a key or package is missing. Runs only when calls are due."""

    @abstractmethod
    def request(self, sample: Sample) -> Json:
        """Everything that decides the reply, for a sample exactly as it is to be shown."""

    @abstractmethod
    async def send(self, requests: Sequence[Json]) -> list[Json]:
        """The raw reply to each request, or `CallError`."""

    @abstractmethod
    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        """What a reply says. Never raises: an odd reply is a failure of the right kind."""

    async def close(self) -> None:  # noqa: B027
        """Let go of connections or model weights."""
