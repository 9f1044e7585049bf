"""The one place where numerical work is spread over cores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed

from analysis import progress

Result = TypeVar("Result")
Tasks = list[tuple[Any, ...]]
Work = tuple[Callable[..., Any], Tasks]
send_ahead: ContextVar[Callable[[Work], Work]] = ContextVar("send_ahead", default=lambda work: work)  # for a cluster
_all_cores = ContextVar("all_cores", default=-1)


@contextmanager
def limited_to(n_jobs: int) -> Iterator[None]:
    """Within this block, a call that asks for every core gets `n_jobs` of them."""
    token = _all_cores.set(n_jobs)
    try:
        yield
    finally:
        _all_cores.reset(token)


def run_tasks(function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], n_jobs: int | None) -> list[Result]:
    """Call `function` on each tuple of arguments, and return the results in order.

    The kernels release the GIL, so threads are enough. Inside `analysis.cluster.connected`, joblib sends the same
    tasks to a Dask cluster.
    """
    tasks = list(tasks)
    if n_jobs == -1:
        n_jobs = _all_cores.get()
    with progress.counting(len(tasks)) as tally:
        results: Iterable[Result] = (function(*arguments) for arguments in tasks)
        if n_jobs != 1 and len(tasks) > 1:
            sent, far_tasks = send_ahead.get()((function, tasks))
            pool = Parallel(n_jobs=n_jobs, prefer="threads", batch_size=1, return_as="generator")
            results = pool(delayed(sent)(*arguments) for arguments in far_tasks)
        done = []
        for result in results:
            done.append(result)
            tally.done += 1
        return done


def generator(seed: int, *task: int) -> np.random.Generator:
    """The random stream of one task. It depends on which task that is, and never on who runs it or when."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=task))
