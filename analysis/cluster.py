"""Sending the parallel work to an existing Dask cluster. Dask does the scheduling, and the retries."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from analysis.pipeline.identity import source_digest
from analysis.study.errors import StudyError

_PATIENCE = 5  # seconds


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Within this block, every parallel step runs on the cluster whose scheduler is at `address`."""
    with _client(address), parallel_config(backend="dask"):
        yield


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
