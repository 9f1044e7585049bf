"""How many starts a fit gets by default. Apart from the search, so that reading a study loads no compiler."""

import math

STARTS_FOR_CHOICES = 4


def default_starts(pairs: int) -> int:
    """256 up to about 180 items, then fewer, to no less than the 16 that run side by side."""
    return min(max(2 ** math.floor(math.log2(4.2e6 / pairs)), 16), 256)
