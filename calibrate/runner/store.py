"""The reply store: one SQLite file beside the study.

A reply is kept raw, so a better reader costs no new call. Its key is a hash of the endpoint, the
whole request, the repeat and the round. The same file remembers submitted batches, and holds
the trials of releases that kept no ledger.

The file uses SQLite's rollback journal. A write-ahead log is faster, but keeps replies in a second
file and is unsafe on a network drive. So replies that arrive close together share one commit.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock

from calibrate.core.errors import CalibrateError, InputError, StoppedError
from calibrate.core.messages import msg
from calibrate.judges.chat.server_errors import finish_reason
from calibrate.judges.chat.services import FAULT_STOPS
from calibrate.judges.interface import Json

STORE_NAME = "replies.sqlite"

# The pause after a commit is so many times as long as it took, up to this many seconds.
_PAUSE_FACTOR = 20
_MAX_PAUSE = 0.5

# A released step is never edited: a change is a new step. The version is the number applied.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE replies (
            key TEXT PRIMARY KEY, reply TEXT NOT NULL, latency REAL, batch INTEGER NOT NULL,
            received_at REAL NOT NULL)""",
        """CREATE TABLE retirements (
            endpoint TEXT, model TEXT, retires_on TEXT, PRIMARY KEY (endpoint, model))""",
        """CREATE TABLE batches (
            number INTEGER PRIMARY KEY AUTOINCREMENT, mark TEXT NOT NULL,
            submitted_at REAL NOT NULL, provider_id TEXT)""",
        """CREATE TABLE batched (
            key TEXT PRIMARY KEY, batch INTEGER NOT NULL REFERENCES batches) WITHOUT ROWID""",
        "CREATE TABLE item_sets (digest TEXT PRIMARY KEY, items BLOB NOT NULL)",
        """CREATE TABLE trials (
            judge TEXT, item_set TEXT REFERENCES item_sets, labels TEXT, round TEXT,
            settings TEXT NOT NULL, verdicts BLOB, name TEXT NOT NULL, tried_at REAL NOT NULL,
            PRIMARY KEY (judge, item_set, labels, round))""",
    ),
)


class StoreError(StoppedError):
    """The store cannot be written. What it already holds is safe."""


@dataclass(frozen=True)
class StoredReply:
    reply: Json
    latency: float | None
    batch: bool
    received_at: float


class StoredBatch(NamedTuple):
    mark: str
    submitted_at: float
    provider_id: str | None
    """None until the provider is known to have accepted the batch."""


class Trial(NamedTuple):
    """One try of one judge. `items` and `verdicts` hold a 64-bit hash for each item."""

    items: bytes
    judge: str
    """The same for every trial of one judge."""
    labels: str
    round: str
    settings: str
    verdicts: bytes | None
    """For a recorded judge only."""
    name: str
    tried_at: float


def reply_key(endpoint: str, request: Json, repeat: int, round_name: str | None) -> str:
    """Keys are not sorted: the order of a schema's fields decides the order of the reply's."""
    return sha256(json.dumps([endpoint, request, repeat, round_name]).encode()).hexdigest()


def lock_path(store: Path, purpose: str) -> Path:
    """A hidden, empty file beside the store, by which processes take turns."""
    return store.with_name(f".{store.name}-{purpose}.lock")


class Store:
    """Several processes may use one store at once; within a process, one thread at a time."""

    def __init__(self, path: Path | None, also_in: "Store | None" = None) -> None:
        """Open or make the store at `path`. With None it lives in memory.

        A reply that it lacks is looked for in `also_in`, which is only read.
        """
        self._also_in = also_in
        self.path = path
        self._lock = threading.RLock()
        self._unsaved: dict[str, tuple[str, float | None, bool, float]] = {}
        self._damaged_keys: set[str] = set()
        self._next_save = 0.0
        self._timer: threading.Timer | None = None
        try:
            self._db = sqlite3.connect(
                path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
            )
            self._prepare()
        except (sqlite3.OperationalError, OSError) as error:
            raise StoreError(self._cannot_write(error)) from None
        except sqlite3.DatabaseError as error:
            raise InputError(self._damaged(error)) from None

    def _prepare(self) -> None:
        is_old = self._version() < len(MIGRATIONS)
        # Processes that upgrade at once queue here.
        with FileLock(lock_path(self.path, "schema")) if is_old and self.path else nullcontext():
            self._migrate()
        # The first release used a write-ahead log. It stays while another process has it open.
        with suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA journal_mode = DELETE")

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise InputError(
                msg(
                    "{path}: written by a newer calibrate (store version {version}; this one "
                    "reads up to {newest}). Upgrade calibrate. The file is unchanged.",
                    path=self.path,
                    version=version,
                    newest=len(MIGRATIONS),
                )
            )
        return version

    def _migrate(self) -> None:
        for version in range(self._version(), len(MIGRATIONS)):
            with self.transaction():
                for statement in MIGRATIONS[version]:
                    self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {version + 1}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._lock, closing(self._db):
            if self._timer:
                self._timer.cancel()
            with suppress(StoreError) if failure else nullcontext():
                self.save()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the writes inside, or none."""
        with self._lock:
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._db.rollback()

    def execute(self, statement: str, *values: Any) -> list[Any]:
        """The rows of one statement."""
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise StoreError(self._cannot_write(error)) from None
        except sqlite3.DatabaseError as error:
            raise InputError(self._damaged(error)) from None

    def _cannot_write(self, error: Exception) -> str:
        return msg(
            "{path} cannot be written: {error}. The replies in it are safe. Free some disk space "
            "or make its folder writable, and the same command resumes.",
            path=self.path,
            error=error,
        )

    def _damaged(self, error: Exception) -> str:
        return msg(
            "{path}: not a usable reply store: {error}. Restore a copy, or move it aside to start "
            "a new one, which asks every judge again.",
            path=self.path,
            error=error,
        )

    def has(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> StoredReply | None:
        """None also for a damaged row, or a server's fault that an older release kept."""
        statement = (
            "SELECT CAST(reply AS BLOB), latency, batch, received_at FROM replies WHERE key = ?"
        )
        with self._lock:
            rows = [self._unsaved[key]] if key in self._unsaved else self.execute(statement, key)
        for text, latency, batch, received_at in rows:
            with suppress(ValueError, TypeError, RecursionError):
                reply = json.loads(text)
                if isinstance(reply, dict) and finish_reason(reply) not in FAULT_STOPS:
                    return StoredReply(
                        reply, latency and float(latency), bool(batch), float(received_at)
                    )
            self._damaged_keys.add(key)
        return self._also_in.get(key) if self._also_in else None

    def put(
        self, replies: Iterable[tuple[str, Json]], latency: float | None, *, batch: bool = False
    ) -> None:
        """Keep replies by key. The first sound reply to a request is never replaced."""
        with self._lock:
            for key, reply in replies:
                text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
                text = text.encode("utf-8", "backslashreplace").decode()
                self._unsaved.setdefault(key, (text, latency, batch, time.time()))
            wait = self._next_save - time.monotonic()
            # A batch is forgotten once its replies are stored, so they cannot wait.
            if batch or wait <= 0:
                self.save()
            elif self._timer is None:
                self._timer = threading.Timer(wait, self._save_when_due)
                self._timer.daemon = True
                self._timer.start()

    def save(self) -> None:
        """Write the replies that are waiting for a commit."""
        with self._lock:
            if not self._unsaved:
                return
            started = time.monotonic()
            with self.transaction():
                for key, row in self._unsaved.items():
                    conflict = "REPLACE" if key in self._damaged_keys else "IGNORE"
                    self.execute(
                        f"INSERT OR {conflict} INTO replies VALUES (?, ?, ?, ?, ?)", key, *row
                    )
            self._damaged_keys -= self._unsaved.keys()
            self._unsaved.clear()
            ended = time.monotonic()
            self._next_save = ended + min(_PAUSE_FACTOR * (ended - started), _MAX_PAUSE)

    def _save_when_due(self) -> None:
        # After a failure the replies still wait, and the next `put` or `save` reports it.
        with self._lock, suppress(CalibrateError):
            self._timer = None
            self.save()

    def retirement(self, endpoint: str, model: str) -> Sequence[str | None]:
        """Empty if the provider was never asked; else the one date, or None, that it gave."""
        statement = "SELECT retires_on FROM retirements WHERE endpoint = ? AND model = ?"
        return [row[0] for row in self.execute(statement, endpoint, model)]

    def set_retirement(self, endpoint: str, model: str, day: str | None) -> None:
        self.execute("INSERT OR REPLACE INTO retirements VALUES (?, ?, ?)", endpoint, model, day)

    def add_batch(self, mark: str, keys: Iterable[str]) -> int:
        """Record a batch before it is submitted, and return its number."""
        with self.transaction():
            self.execute("INSERT INTO batches VALUES (NULL, ?, ?, NULL)", mark, time.time())
            [(number,)] = self.execute("SELECT last_insert_rowid()")
            for key in keys:
                self.execute("INSERT INTO batched VALUES (?, ?)", key, number)
        return int(number)

    def batch(self, number: int) -> StoredBatch:
        statement = "SELECT mark, submitted_at, provider_id FROM batches WHERE number = ?"
        return StoredBatch(*self.execute(statement, number)[0])

    def batch_of(self, key: str) -> int | None:
        found = self.execute("SELECT batch FROM batched WHERE key = ?", key)
        return found[0][0] if found else None

    def batched_keys(self, number: int | None = None, limit: int = -1) -> set[str]:
        """The requests that wait in this batch, or in any."""
        statement = "SELECT key FROM batched WHERE batch = coalesce(?, batch) LIMIT ?"
        return {key for (key,) in self.execute(statement, number, limit)}

    def knows_batch(self, provider_id: str) -> bool:
        return bool(self.execute("SELECT 1 FROM batches WHERE provider_id = ?", provider_id))

    def set_provider_id(self, number: int, provider_id: str | None) -> None:
        self.execute("UPDATE batches SET provider_id = ? WHERE number = ?", provider_id, number)

    def unlink_provider_id(self, number: int) -> None:
        """For an id that belongs to another batch. It stays known, so later searches skip it."""
        with self.transaction():
            self.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?)", *self.batch(number))
            self.set_provider_id(number, None)

    def release_batch(self, number: int) -> None:
        self.execute("DELETE FROM batched WHERE batch = ?", number)

    def trials(self) -> list[Trial]:
        statement = """SELECT items, judge, labels, round, settings, verdicts, name, tried_at
            FROM trials JOIN item_sets ON item_set = digest"""
        return [Trial(*row) for row in self.execute(statement)]
