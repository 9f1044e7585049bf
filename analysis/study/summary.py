"""What was read, in a few lines."""

import numpy as np

from analysis.study.model import Study
from analysis.wording import listing


def describe(study: Study) -> dict[str, str]:
    """Headings and what stands under each."""
    lines = {"study": study.title}
    if study.simulated and "simulated" not in study.title.lower():
        lines["study"] += " (simulated data)"
    lines["items"] = f"{len(study.items):,}: {listing(study.items)}"
    if ratings := study.ratings:
        counts = np.bincount(ratings.pair)
        each = f"{counts.min()} to {counts.max()}" if np.ptp(counts) else f"{counts.min()}"
        possible = len(study.items) * (len(study.items) - 1) // 2
        missing = possible - len(counts)
        values = ratings.values
        lines["ratings"] = (
            f"{len(values):,} {ratings.are} from {values.min():.4g} to {values.max():.4g}, mean {values.mean():.4g}"
        )
        lines["raters"] = f"{len(ratings.raters):,}" if len(ratings.raters) else "one, or not named"
        lines["rated pairs"] = f"{len(counts):,} of {possible:,}; ratings per pair: {each}"
        lines["missing pairs"] = f"{missing:,} ({missing / possible:.1%})"
        lines |= study.account.summary()
    if documents := study.documents:
        lines["terms"] = f"{len(documents.terms):,}, used {documents.counts.sum():,.0f} times"
    if study.categories is not None:
        lines["categories"] = f"{study.categories.nunique()}: {listing(sorted(study.categories.dropna().unique()))}"
    lines["features"] = "none"
    if study.has("features"):
        features, conditions = (study.classes.columns.unique(level) for level in ("feature", "condition"))
        lines["features"] = f"{len(features)}: {listing(features, 30)}"
        if len(conditions) > 1:
            lines["conditions"] = listing(conditions)
    if study.images:
        lines["pictures"] = f"{len(study.images):,}"
    return lines
