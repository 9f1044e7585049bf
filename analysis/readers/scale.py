"""The rating scale: its ends, its codes for no answer, and which way it runs."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.errors import Undecided
from analysis.readers.reading import Account, Reading
from analysis.scaling.halves import is_high_among
from analysis.wording import listing

_RUNS = (77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 8888, 9998, 9999, 99999)
_USUAL_CODES = (-1, -7, -8, -9, *_RUNS, *(-code for code in _RUNS))
_FAR = 1.5  # times the range of the other values
_FEWEST_SELVES = 3  # one or two may be slips
_OTHER_WAY = {"similarities": "dissimilarities", "dissimilarities": "similarities"}


def ratings_table(one: Any, other: Any, raters: Any, values: Any) -> pd.DataFrame:
    """The form in which every layout hands over its ratings. The rater is blank where none is named."""
    names = {"item_a": one, "item_b": other, "rater": raters}
    return pd.DataFrame(names, dtype=object).assign(rating=np.asarray(values, float))


def answered(table: pd.DataFrame, source: str, reading: Reading, account: Account) -> pd.DataFrame:
    """With codes for no answer made blank, and the rest checked against the scale."""
    values = table["rating"].to_numpy()
    account.set_aside(np.isnan(values).sum(), "cell", "left blank")
    values = without_codes(values, reading, account)
    between = (table["item_a"] != table["item_b"]).to_numpy()
    if (at := first_off_scale(np.where(between, values, np.nan), reading, account)) is not None:
        raise off_scale(source, values[at], table["item_a"].iloc[at], table["item_b"].iloc[at], reading)
    return table.assign(rating=values)


def without_codes(values: np.ndarray, reading: Reading, account: Account) -> np.ndarray:
    for code in reading.missing_codes:
        account.set_aside((values == code).sum(), "cell", f"with the missing code {code:g}")
    return np.where(np.isin(values, reading.missing_codes), np.nan, values)


def first_off_scale(values: np.ndarray, reading: Reading, account: Account) -> int | None:
    """The values are also kept in the account, where codes are looked for once all files are read."""
    account.answers.append(pd.unique(values[~np.isnan(values)]))
    if reading.scale is None:
        return None
    outside = (values < reading.scale[0]) | (values > reading.scale[1])
    return int(outside.argmax()) if outside.any() else None


def off_scale(source: str, value: float, one: str, other: str, reading: Reading) -> Undecided:
    low, high = reading.scale or (-np.inf, np.inf)
    return Undecided(
        f"{source}: the rating {value:g} of {one!r} and {other!r} is outside the scale of {low:g} to {high:g}."
        " Correct it, if it is a slip.",
        [{"missing": [*(reading.missing or ()), value]}, {"scale": [min(low, value), max(high, value)]}],
    )


def likely_codes(distinct: np.ndarray, count: int) -> list[float]:
    """The values that look like codes for no answer, among the distinct ones of `count` answers."""
    usual = np.isin(distinct, _USUAL_CODES)
    if len(rest := distinct[~usual]) < 2:
        return []
    low, high = rest.min(), rest.max()
    far = np.maximum(low - distinct, distinct - high) > _FAR * (high - low)
    lone_negative = (distinct < 0) & (low >= 0) & ((distinct < -1) | (high > 1) | (len(rest) > 2))
    codes = list(distinct[usual & (far | lone_negative)])
    if count >= 30 and set(rest) <= set(range(10)) and high >= 8:  # 9, or 8 and 9, after a scale that ends earlier
        last_gap = rest[1:][np.diff(rest) > 1].max(initial=0)
        if last_gap >= 7 and (rest < last_gap).sum() > 1:
            codes += list(rest[rest >= last_gap])
    return sorted(map(float, codes))


def refuse_likely_codes(source: str, count: int, reading: Reading, account: Account) -> None:
    """A code such as -99 would be averaged in as if it were a rating. `scale` or `missing = []` settles it."""
    if reading.scale is not None or reading.missing == []:
        return
    distinct = np.unique(np.concatenate(account.answers))
    if codes := likely_codes(distinct, count):
        rest = distinct[~np.isin(distinct, codes)]
        raise Undecided(
            f"{source}: beside ratings from {rest.min():g} to {rest.max():g}, {listing(f'{code:g}' for code in codes)}"
            " could be a code for no answer, or a real rating.",
            [{"missing": [*(reading.missing or ()), *codes]}, {"scale": [distinct.min(), distinct.max()]}],
        )


def refuse_reversed(source: str, selves: np.ndarray, others: np.ndarray, reading: Reading) -> None:
    """An item is most like itself, so its ratings against itself show which way the scale runs."""
    sign = 1 if reading.ratings_are == "dissimilarities" else -1
    if reading.ignore_self_pairs or len(selves) < _FEWEST_SELVES or not len(others) or np.ptp(others) == 0:
        return
    if is_high_among(sign * selves, sign * others):
        opposite = _OTHER_WAY[reading.ratings_are]
        raise Undecided(
            f"{source}: items rated against themselves get about {np.median(selves):g}, and other pairs about"
            f" {np.median(others):g}, so these look like {opposite}.",
            [{"ratings_are": opposite}, {"ignore_self_pairs": True}],
        )
