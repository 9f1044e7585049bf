"""Sentences on how the predictors fare against each other and against the ceiling."""

import pandas as pd

from analysis.study.chance import SIGNIFICANT
from analysis.study.tasks import RATINGS, Task
from analysis.wording import listing, number, p_value


def winners(scores: pd.DataFrame, tests: pd.DataFrame, task: Task, chance: float = 0) -> list[str]:
    """For all raters, and for each group, the best predictor and those that it is shown to beat."""
    sentences = []
    for group, own in scores.dropna(subset=task.measure).groupby("group", sort=False):
        best = own.iloc[0]
        value = f"{task.measure_in_full} {number(best[task.measure], 0)}"
        if pd.notna(best["low"]):
            value += f" (95% interval {number(best['low'], 0)} to {number(best['high'], 0)})"
        whose = f"the {task.name} of the group “{group}”" if group else f"the {task.name}"
        if best[task.measure] <= chance or best["low"] <= chance:
            sentences.append(f"No predictor is shown to predict {whose}. “{best['predictor']}” has {value}.")
            continue
        if len(own) == 1:
            sentences.append(f"The predictor “{best['predictor']}” predicts {whose} with {value}.")
            continue
        sentences.append(f"Of {len(own)} predictors, “{best['predictor']}” comes nearest to {whose}, with {value}.")
        sentences.append(_lead(tests[(tests["group"] == group) & (tests["predictor_a"] == best["predictor"])]))
    return sentences


def _lead(tests: pd.DataFrame) -> str:
    is_clear = tests["p_value"] <= SIGNIFICANT
    beaten = [f"“{row.predictor_b}” ({p_value(row.p_value, SIGNIFICANT)})" for row in tests[is_clear].itertuples()]
    level = [f"“{name}”" for name in tests.loc[~is_clear, "predictor_b"]]
    clauses = [f"beats {listing(beaten)}"] if beaten else []
    if level:
        clauses.append(f"is not reliably better than {listing(level)}")
    return f"It {', but '.join(clauses)}."


def ceilings(ceiling: pd.DataFrame | None, task: Task) -> str:
    """Each beside the column that is in its own statistic."""
    if ceiling is None or not (row := ceiling.iloc[0])["lower"] > 0:
        return ""
    lower, upper = (number(row.get(f"{end}_by_ranks", row[end]), 0, 1) for end in ("lower", "upper"))
    ends = f"between {lower} and {upper}"
    if task != RATINGS:
        return f"The ceiling for {task.measure} is {ends}."
    sentences = [f"For all raters, with each one's ratings ranked first, the ceiling for Spearman by rater is {ends}."]
    if row["reliability"] > 0:
        sentences.append(f"That for Spearman with the mean matrix is {number(row['mean_matrix'], 0, 1)}.")
    return " ".join([*sentences, "Tau is lower than Spearman for the same fit, so do not set it against a ceiling."])
