"""Headings that each name a pair, such as `apron - bucket` or `How alike are apron and bucket?`.

A pattern is such a heading with `{}` for each item.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Pairs = dict[int, tuple[str, str]]  # by column
_BETWEEN = (
    '","',
    '", "',
    " - ",
    " vs. ",
    " vs ",
    " versus ",
    " and ",
    " to ",
    " & ",
    " x ",
    "_vs_",
    "–",
    "-",
    "_",
    "/",
    "|",
    ":",
    ",",
    ".",
)
_SHARED_BY = 0.3  # of the headings, so that up to three questions about each pair are found
_HEADINGS_SEARCHED = 2000


def patterns_of(headings: Sequence[str]) -> list[str]:
    """Each pattern under which some of the headings are the pairs of a set of items. Usually none, or one."""
    searched = np.sort(np.random.default_rng(0).permutation(len(headings))[:_HEADINGS_SEARCHED])
    patterns, left = [], [headings[at] for at in searched]
    while options := {pattern: pairs for pattern in _candidates(left) if _is_design(pairs := pairs_of(left, pattern))}:
        best = max(options, key=lambda pattern: (len(options[pattern]), -len(_items(options[pattern]))))
        patterns.append(best)
        left = [heading for at, heading in enumerate(left) if at not in options[best]]
    return patterns


def pairs_of(headings: Sequence[str], pattern: str) -> Pairs:
    """Where an item's name holds the separator too, a heading is cut into the two names that recur most."""
    before, between, after = pattern.split("{}")
    cuts = {}
    for at, heading in enumerate(headings):
        if heading.startswith(before) and heading.endswith(after):
            parts = heading[len(before) : len(heading) - len(after)].split(between)
            ways = [(between.join(parts[:n]).strip(), between.join(parts[n:]).strip()) for n in range(1, len(parts))]
            if ways := [way for way in ways if all(way)]:
                cuts[at] = ways
    uses = Counter(name for ways in cuts.values() for way in ways for name in way)
    return _without_strays({at: max(ways, key=lambda way: uses[way[0]] * uses[way[1]]) for at, ways in cuts.items()})


def unread_pair(headings: Sequence[str], pairs: Pairs) -> int | None:
    """A column that fits no pattern, yet names two items that no other column pairs."""
    names = sorted(_items(pairs), key=len, reverse=True)
    any_item = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    known = set(map(frozenset, pairs.values()))
    for at, heading in enumerate(headings):
        named = frozenset(any_item.findall(heading)) if at not in pairs else ()
        if len(named) == 2 and named not in known:
            return at
    return None


def _candidates(headings: list[str]) -> list[str]:
    patterns = []
    for between in dict.fromkeys(form for one in _BETWEEN for form in (one, one.upper(), one.title())):
        if len(own := [heading for heading in headings if between in heading]) > 2:
            afters = [after[::-1] for after in _shared_starts([heading[::-1] for heading in own])]
            patterns += [f"{before}{{}}{between}{{}}{after}" for before in _shared_starts(own) for after in afters]
    return [pattern for pattern in patterns if pattern.count("{}") == 2]


def _shared_starts(texts: list[str]) -> list[str]:
    """Those that end at a space or a mark, the longest first."""
    starts = Counter(text[: mark.end()] for text in texts for mark in re.finditer(r"[\W_]", text))
    shared = [start for start, count in starts.items() if count >= max(3, _SHARED_BY * len(texts))]
    return [*sorted(shared, key=len, reverse=True), ""]


def _items(pairs: Pairs) -> set[str]:
    return {name for pair in pairs.values() for name in pair}


def _on_both_sides(pairs: Pairs) -> set[str]:
    return {one for one, _ in pairs.values()} & {other for _, other in pairs.values()}


def _is_design(pairs: Pairs) -> bool:
    """Items recur, and on both sides. `Q1_1`, `Q1_2`, … do not."""
    return 3 <= len(_items(pairs)) <= min(len(pairs), 3 * len(_on_both_sides(pairs)))


def _without_strays(pairs: Pairs) -> Pairs:
    """Other headings may hold the separator too, such as `Timing - First Click`. They link to no item."""
    if not (certain := _on_both_sides(pairs)):
        return pairs
    number = {name: at for at, name in enumerate(_items(pairs))}
    ends = np.array([[number[name] for name in pair] for pair in pairs.values()]).T
    group = connected_components(sparse.coo_array((np.ones(len(pairs)), ends), (len(number),) * 2), directed=False)[1]
    real = {group[number[name]] for name in certain}
    return {at: pair for at, pair in pairs.items() if group[number[pair[0]]] in real}
