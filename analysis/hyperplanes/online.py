"""Training the perceptron and MIRA, in linear or kernel form, for many problems on one set of points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from analysis.hyperplanes.kernels.online import Examples, count_votes, mira_pass, perceptron_pass

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]
EPOCHS = 50
MIRA_CAP = 0.1
_KERNEL_CELLS = 2**23  # the most kernel values held at once: 64 MB
_VISITS_AT_ONCE = 2000  # a call from Python costs as much as so many, so a tiny problem gets several epochs to a call
_LINEAR = np.empty(0, np.int64)


@dataclass(frozen=True)
class Schedule:
    """How the examples are presented."""

    epochs: int = EPOCHS
    rng: Any = None  # shuffles each epoch; None keeps the given order
    kernel: Kernel | None = None
    intercept: bool = True


class Votes(NamedTuple):
    """A perceptron's updates in order, each with the number of examples that the model after it survived."""

    examples: np.ndarray
    signs: np.ndarray
    survival: np.ndarray


class Trained(NamedTuple):
    weights: np.ndarray  # per feature, or per example in the kernel form; the intercept last
    epochs: int
    converged: bool
    averaged: np.ndarray = np.empty(0)
    votes: tuple[Votes, ...] = ()


def train_perceptrons(points: np.ndarray, signs: np.ndarray, schedule: Schedule, keep_votes: bool = False) -> Trained:
    """One perceptron for each row of `signs` (problems × examples: +1, -1, or 0 to skip)."""
    feed, signs = _Feed(points, schedule), np.array(signs, np.int8, order="C")
    weights, delays = np.zeros((2, len(signs), feed.width))
    clocks, log, epoch, faulty_epochs = np.zeros(len(signs)), [], 0, 0
    at_once = max(_VISITS_AT_ONCE // max(signs.size, 1), 1) if feed.rows is not None else 1
    while faulty_epochs == epoch < schedule.epochs:
        passes = min(at_once, schedule.epochs - epoch)  # those after a faultless one change nothing
        has_mistake = np.zeros(passes, bool)
        for examples, chosen, columns in feed.epoch(weights, passes):
            own, delay, own_signs = (
                np.ascontiguousarray(part) for part in (weights[:, columns], delays[:, columns], signs[:, chosen])
            )
            wrong, before = np.zeros((len(signs), len(examples.order)), bool), clocks.copy()
            perceptron_pass(examples, own_signs, own, delay, clocks, wrong)
            weights[:, columns], delays[:, columns] = own, delay
            has_mistake |= wrong.reshape(len(signs), passes, len(examples.order) // passes).any(axis=(0, 2))
            if keep_votes:
                problem, place = np.nonzero(wrong)
                seen = np.cumsum(own_signs[:, examples.order] != 0, axis=1)[problem, place]
                log.append((problem, np.arange(len(points))[chosen][examples.order[place]], before[problem] + seen - 1))
        epoch += passes
        faulty_epochs += int(has_mistake.sum())
    clocks += (schedule.epochs - epoch) * np.count_nonzero(signs, axis=1)  # a faultless model survives the rest
    votes = tuple(_votes(log, signs, clocks)) if keep_votes else ()
    return Trained(
        weights, min(faulty_epochs + 1, epoch), faulty_epochs < epoch, weights - delays / clocks[:, None], votes
    )


def train_miras(points: np.ndarray, classes: np.ndarray, cap: float, schedule: Schedule) -> Trained:
    """One MIRA for each row of `classes` (problems × examples: a class number, or -1 to skip)."""
    feed, classes = _Feed(points, schedule), np.array(classes, np.int32, order="C")
    prototypes, epoch, updates = np.zeros((len(classes), classes.max() + 1, feed.width)), 0, 1
    while updates and epoch < schedule.epochs:
        epoch, updates = epoch + 1, 0
        for examples, chosen, columns in feed.epoch(prototypes):
            own = np.ascontiguousarray(prototypes[..., columns])
            updates += mira_pass(examples, np.ascontiguousarray(classes[:, chosen]), float(cap), own)
            prototypes[..., columns] = own
    return Trained(prototypes, epoch, not updates)


def weighted_scores(points: np.ndarray, weights: np.ndarray, support: np.ndarray, kernel: Kernel | None) -> np.ndarray:
    """Points × rows of `weights`."""
    if kernel is None:
        return points @ weights[:, :-1].T + weights[:, -1]
    parts = [kernel(part, support) @ weights[:, :-1].T for part in _bounded(points, len(support))]
    return np.concatenate(parts) + weights[:, -1]


def voted_scores(
    points: np.ndarray, votes: Sequence[Votes], support: np.ndarray, kernel: Kernel | None, intercept: bool
) -> np.ndarray:
    """Points × problems: the share by which the intermediate models, weighted by survival, vote for +1."""
    scores = []
    for part in _bounded(points, len(support)):
        inner = np.ascontiguousarray((kernel(part, support) if kernel else part @ support.T).T + float(intercept))
        tallies = np.zeros((len(votes), 2, len(part)))
        for own, (running, tally) in zip(votes, tallies, strict=True):
            count_votes(inner, *own, running, tally)
        scores.append(tallies[:, 1].T / [own.survival.sum() for own in votes])
    return np.concatenate(scores)


def _bounded(points: np.ndarray, columns: int) -> list[np.ndarray]:
    return np.array_split(points, min(len(points), 1 + 4 * len(points) * columns // _KERNEL_CELLS))


def _votes(log: Sequence[tuple[np.ndarray, ...]], signs: np.ndarray, clocks: np.ndarray) -> list[Votes]:
    problem, example, time = (np.concatenate(column) for column in zip(*log, strict=True))
    groups = np.split(np.argsort(problem, kind="stable"), np.bincount(problem, minlength=len(signs)).cumsum()[:-1])
    return [
        Votes(example[own], signs[at, example[own]], np.diff(np.r_[time[own], clocks[at]]))
        for at, own in enumerate(groups)
    ]


class _Feed:
    """Hands the loops an epoch's examples: all at once, or in blocks where the kernel matrix would be too large."""

    def __init__(self, points: np.ndarray, schedule: Schedule) -> None:
        self.points, self.schedule = np.require(points, float, ["C", "W"]), schedule
        self.width = 1 + (len(points) if schedule.kernel else points.shape[1])
        self.rows: np.ndarray | None = self.points
        if schedule.kernel:
            self.rows = schedule.kernel(self.points, self.points) if len(points) ** 2 <= _KERNEL_CELLS else None

    def epoch(self, weights: np.ndarray, passes: int = 1) -> Iterator[tuple[Examples, Any, Any]]:
        """Yields examples, which of all the examples its rows are, and which of the weights its columns are."""
        count, kernel, bias = len(self.points), self.schedule.kernel, float(self.schedule.intercept)
        orders = np.arange(count)[None].repeat(passes, axis=0)
        order = (orders if self.schedule.rng is None else self.schedule.rng.permuted(orders, axis=1)).ravel()
        if self.rows is not None:
            yield Examples(self.rows, order, np.arange(count) if kernel else _LINEAR, bias), slice(None), slice(None)
            return
        assert kernel is not None
        for chosen in np.array_split(order, min(count, 1 + max(count // 512, count**2 // _KERNEL_CELLS))):
            in_use = np.count_nonzero(weights.reshape(-1, self.width)[:, :-1], axis=0)
            in_use[chosen] = 1
            columns = np.flatnonzero(in_use)
            rows = np.ascontiguousarray(kernel(self.points[chosen], self.points[columns]))
            yield (
                Examples(rows, np.arange(len(chosen)), columns.searchsorted(np.asarray(chosen)), bias),
                chosen,
                np.r_[columns, count],
            )
