"""Runs work on the workers of a Dask scheduler."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from hushsign.capture.errors import InputError
from hushsign.capture.parallel import Done, Item, results
from hushsign.capture.rows import Rows
from hushsign.errors import HushsignError

RELEASE = version("hushsign")
WAIT_SECONDS = 15
_COMPARED_SAMPLES = 1 << 16


class Cluster:
    """Dask repeats whatever a lost worker had, so all work must give the same result twice."""

    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def require_same_rows(self, rows: Rows) -> None:
        """A worker may have no file at that path or, worse, another one."""
        ours = _fingerprint(rows)
        for worker, theirs in self._client.run(_fingerprint, rows, on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):
                raise InputError(
                    f"the worker {worker} does not see the same {rows.name}; use a shared folder"
                )

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
        """Yield the results in order. Each stays on its worker until it is needed."""
        futures = (self._client.submit(work, item, pure=False) for item in items)
        return results(futures, 2 * self.threads)


@contextmanager
def open_cluster(address: str | None) -> Iterator[Cluster | None]:
    """Connect to the scheduler at `address`, if there is one."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask; run: pip install 'hushsign[cluster]'") from None
    # Dask would start a cluster of its own, or guess the host.
    if not (isinstance(address, str) and re.fullmatch(r"(\w+://)?[^/\s]+:\d{1,5}", address)):
        raise InputError(f"expected a scheduler's address such as tcp://HOST:PORT, not {address!r}")
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HushsignError(f"cannot reach the scheduler {address}: {error}") from error
    lost = (
        distributed.KilledWorker,
        distributed.CancelledError,
        distributed.client.ClosedClientError,
    )
    # Dask would log a traceback for each error that is reported here in one line.
    with distributed.utils.silence_logging_cmgr("critical"), client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise HushsignError(f"the scheduler {address} has no workers") from None
        _require_same_release(client)
        try:
            yield Cluster(client)
        except lost as error:
            raise HushsignError(f"the cluster at {address} gave up: {error}") from error


def _require_same_release(client: Any) -> None:
    for worker, theirs in client.run(version, "hushsign", on_error="return").items():
        # A worker that has just died is no obstacle.
        if theirs != RELEASE and not isinstance(theirs, OSError):
            found = f"hushsign {theirs}" if isinstance(theirs, str) else "no hushsign"
            raise HushsignError(f"the worker {worker} has {found}; install {RELEASE} there")


def _fingerprint(rows: Rows) -> bytes:
    """Of the start of the first and the last trace."""
    ends = (rows[top : top + 1, :_COMPARED_SAMPLES] for top in (0, rows.shape[0] - 1))
    return hashlib.sha256(b"".join(end.tobytes() for end in ends)).digest()
