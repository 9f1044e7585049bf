"""How unlikely a result must be before the report states it, and how many shuffles that takes."""

import math

from analysis.readers.errors import StudyError
from analysis.study.claims import Claim

# A report asks at most five questions: structure, baselines, size, overlap and directions. Together they may err in 5%.
BEYOND_CHANCE = 0.01
FEWEST_SHUFFLES = 99  # the lowest p-value from n shuffles is 1 / (n + 1)
SIGNIFICANT = 0.05  # for a test that stands alone


def chance_level(claims: list[Claim] | None) -> float:
    """Arrows and sentences must agree with the default verdicts. Beside a study's own claims, each stands alone."""
    return BEYOND_CHANCE if claims is None else SIGNIFICANT


def fewest_permutations(claims: list[Claim] | None) -> int:
    """The smallest `n_permutations` with which every test of a study with these claims can be passed."""
    if claims is None:
        return FEWEST_SHUFFLES
    strictest = min([SIGNIFICANT, *(claim.regions.p_below for claim in claims if claim.regions)])
    return math.floor(1 / strictest + 1e-9)


def refuse_too_few(permutations: int, claims: list[Claim] | None) -> None:
    if permutations < (fewest := fewest_permutations(claims)):
        raise StudyError(
            f"n_permutations: with {permutations}, no result could ever beat chance. Set it to at least {fewest}."
        )
