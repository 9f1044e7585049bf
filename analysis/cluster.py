"""Sending the parallel work to an existing Dask cluster. Dask does the scheduling, and the retries."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

from joblib import parallel_config

from analysis.identity import source_digest
from analysis.parallel import Work, send_ahead
from analysis.readers.errors import StudyError

_PATIENCE = 5  # seconds


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Within this block, every parallel step runs on the cluster whose scheduler is at `address`."""
    with _client(address) as client, parallel_config(backend="dask"):
        token = send_ahead.set(partial(_as_futures, client))
        try:
            yield
        finally:
            send_ahead.reset(token)


def _as_futures(client: Any, work: Work) -> Work:
    """Send each distinct argument once, as a task that the scheduler can run again.

    joblib would scatter a large array to one worker, where it dies with that worker, and would send an array
    inside another object anew with every task.
    """
    from distributed import Future

    function, tasks = work

    @wraps(function)
    def with_values(*arguments: Any) -> Any:
        # While a cluster has a single thread, joblib runs the tasks here, where nothing resolves a future.
        return function(*(value.result() if isinstance(value, Future) else value for value in arguments))

    bulky = {id(value): value for task in tasks for value in task if not isinstance(value, int | float | str | None)}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # which advises scattering
        futures = {key: client.submit(pickle.loads, pickle.dumps(value), pure=False) for key, value in bulky.items()}
    return with_values, [tuple(futures.get(id(value), value) for value in task) for task in tasks]


def check_cluster(address: str) -> None:
    """Refuse a cluster that is not there, has no workers, or would compute with other code."""
    with _client(address) as client:
        try:
            client.wait_for_workers(1, timeout=2 * _PATIENCE)
        except TimeoutError:
            raise StudyError(
                f"The Dask scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from None
        if differing := [
            worker
            for worker, digest in client.run(source_digest, on_error="return").items()
            if digest != source_digest()
        ]:
            raise StudyError(f"The worker {differing[0]} does not have this version of shape-space. Install it there.")


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise StudyError(
            '--scheduler needs the cluster extra: run pip install ".[cluster]" in the project\'s folder.'
        ) from None
    try:
        return Client(address, timeout=_PATIENCE)
    except (OSError, ValueError):
        raise StudyError(
            f"No Dask scheduler answers at {address}. Check the address, such as tcp://host:8786."
        ) from None
