"""An event loop in a thread of its own, so that plain calls work inside a host's running loop."""

import asyncio
import gc
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
_OBJECTS_BETWEEN_COLLECTIONS = 30_000


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """The result of `work`. On Ctrl-C it is cancelled and wound up first."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            # In steps, because Windows delivers no Ctrl-C to a wait without an end.
            while not future.done():
                wait([future], timeout=0.25)
        except BaseException:
            asyncio.run_coroutine_threadsafe(_cancel_all(), self._loop).result()
            raise
        return future.result()

    def close(self) -> None:
        self.run(_cancel_all())
        self.run(self._loop.shutdown_asyncgens())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel_all() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def fewer_collections() -> Iterator[None]:
    """With hundreds of calls in flight, the garbage collector's usual pace takes a fifth of the
    processor's time, to find them all still alive. The pace is put back afterwards."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_BETWEEN_COLLECTIONS), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
