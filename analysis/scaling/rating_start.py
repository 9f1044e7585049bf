"""Where a likelihood fit starts: classical scaling of the pairs' means, or in few dimensions a search by stress."""

from typing import NamedTuple

import numpy as np

from analysis.scaling.classical import classical_start
from analysis.scaling.descent import normalised
from analysis.scaling.posterior import AXES_WITH_LOCAL_MINIMA
from analysis.scaling.problem import Problem
from analysis.scaling.rating_table import NumberedRatings
from analysis.scaling.search import search
from analysis.scaling.validation import RatedPairs


class Start(NamedTuple):
    points: np.ndarray
    classical: np.ndarray | None  # the classical scaling that was at hand, in at least as many dimensions
    searched: int = 1  # configurations
    agreeing: int = 1  # those that ended at `points`


class Starts(NamedTuple):
    """How to look for a start."""

    axes: int
    n_init: int
    seed: int
    n_jobs: int | None = 1
    given: np.ndarray | None = None  # takes the place of the search
    classical: np.ndarray | None = None  # that of a larger fit, whose first axes spare computing it again

    def best(self, ratings: NumberedRatings, means: np.ndarray, weights: np.ndarray) -> Start:
        if self.given is not None:
            return Start(normalised(self.given), self.classical)
        rng = np.random.default_rng(self.seed)
        if np.ptp(means) < 1e-6:  # the raters cancel out
            return Start(normalised(rng.normal(size=(len(ratings.items), self.axes))), None)
        rated = RatedPairs(ratings.items, ratings.first.copy(), ratings.second.copy(), means.round(6), weights.copy())
        problem = Problem.from_pairs(rated, "ranks", "primary")
        classical = classical_start(problem, self.axes)[problem.rank] if self.classical is None else self.classical
        start = Start(classical[:, : self.axes], classical)
        if self.axes <= AXES_WITH_LOCAL_MINIMA:
            first = {self.axes: start.points}
            found = search(problem, [self.axes], self.n_init, self.seed, self.n_jobs, first, quick=True)[self.axes]
            start = Start(found.points, classical, self.n_init, found.starts_agreeing)
        jitter = 1e-3 * rng.normal(size=start.points.shape)[problem.rank]  # descent cannot leave a flat axis
        return start._replace(points=normalised(normalised(start.points) + jitter))
