"""What the clients of one run share: the store, the limits, and who has stopped."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from calibrate.core.errors import InputError
from calibrate.core.messages import message_of, msg
from calibrate.judges.interface import AccountError, Client, Json
from calibrate.runner.budget import SpendingLimit
from calibrate.runner.pacing import ConcurrencyLimiter
from calibrate.runner.store import Store


@dataclass(frozen=True)
class Progress:
    """How far one judge is with the items in hand. Stored replies count as done."""

    judge: str
    done: int
    total: int


ProgressCallback = Callable[[Progress], None]


@dataclass(frozen=True)
class RunOptions:
    round: str | None = None
    """Ask afresh under this name; replies of other rounds are kept and not used."""
    budget: float | None = None
    """The most to spend, in the currency of the judges' prices."""
    batch: bool = False
    wait: bool = True
    """Wait for batches to end. Otherwise `StoppedError` is raised while one is running."""
    progress: ProgressCallback | None = None
    spent: float = 0.0
    """What earlier sessions of the same command have used of the budget."""

    def check(self) -> None:
        """Raise `InputError` for a round or budget that cannot be used."""
        if self.round is not None and not (self.round.strip() and self.round.isprintable()):
            raise InputError(msg("--round takes a name, such as 2027-q1."))
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise InputError(
                msg("--budget takes an amount of money, and got {budget}.", budget=self.budget)
            )


class Workload(NamedTuple):
    """The requests that one client is to get replies to."""

    client: Client
    requests: Callable[[], Iterable[tuple[str, Json]]]
    """Gives each `reply_key` and request. It is called for each pass, so memory stays flat."""
    count_requests: Callable[[], int]
    """Cheaper than a pass over them."""


class RunState:
    def __init__(self, clients: Sequence[Client], store: Store, options: RunOptions) -> None:
        self.clients = clients
        self.store = store
        self.options = options
        limit = options.budget
        self.budget = None if limit is None else SpendingLimit(limit, options.spent)
        self.limiters = {
            endpoint: ConcurrencyLimiter.shared_by(
                [client.config for client in clients if client.endpoint == endpoint]
            )
            for endpoint in {client.endpoint for client in clients}
        }
        self.in_flight: set[str] = set()
        self.errors: dict[str, Exception] = {}
        """Why a request got no reply, by its key. Never stored, so the next run asks again."""
        self.stopped_by: dict[Client, Exception] = {}
        self.got_new_replies: set[Client] = set()
        self.idle_workers: dict[asyncio.Task[Any], Client] = {}
        """Workers with no call in flight, which can be cancelled at no loss."""
        self.queued: Counter[str] = Counter()
        """How many waves of batches wait at each endpoint."""
        self.submitting = asyncio.Lock()

    def report(self, client: Client, done: int, total: int) -> None:
        if self.options.progress:
            self.options.progress(Progress(client.config.name, done, total))

    def why_no_reply(self, key: str) -> str:
        return message_of(self.errors[key]) if key in self.errors else msg("No reply arrived.")

    def stop(self, client: Client, error: Exception) -> None:
        """Start no more calls for this client, or for this account. Those in flight are kept."""
        for other in self.clients:
            shares_account = (other.endpoint, other.account) == (client.endpoint, client.account)
            if other is client or (shares_account and isinstance(error, AccountError)):
                self.stopped_by.setdefault(other, error)
        for worker, owner in self.idle_workers.items():
            if owner in self.stopped_by and worker is not asyncio.current_task():
                worker.cancel()
