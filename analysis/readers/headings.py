"""What the usual column headings mean. All are compared as `heading_key` gives them."""

import re
from collections.abc import Iterable

from analysis.readers.names import folded, heading_key

_THINGS = (
    "item",
    "stimulus",
    "stim",
    "object",
    "word",
    "image",
    "img",
    "picture",
    "sound",
    "concept",
    "name",
    "id",
    "var",
)
_WORD_SIDES = (("left", "right"), ("first", "second"))
SIDES = (("a", "b"), ("1", "2"), ("i", "j"), ("x", "y"), *_WORD_SIDES, ("l", "r"))
_ITEM_PAIRS = [
    *((thing + one, thing + other) for thing in _THINGS for one, other in SIDES),
    *((one + thing, other + thing) for thing in _THINGS for one, other in _WORD_SIDES),
    *(("from", "to"), ("source", "target"), ("row", "column"), ("row", "col"), ("a", "b"), ("i", "j"), *_WORD_SIDES),
]
RATING = {"rating", "ratings", "similarity", "dissimilarity", "sim", "dissim", "similarityrating", "meanrating"}
_VALUES = {"value", "score", "distance", "dist", "mean", "median", "correlation"}
_SUMMARIES = {"total", "grandtotal", "sum", "mean", "average", "avg", "median", "stdev"}
_SHORT_SUMMARIES = {"sd", "std", "se", "sem", "n", "count", "min", "max"}  # alone, these could be people
_PEOPLE = ["rater", "subject", "subj", "sub", "participant", "observer", "judge", "worker", "respondent", "annotator"]
_PEOPLE += ["sorter", "taster", "assessor", "panelist"]
RATER = {person + suffix for person in _PEOPLE for suffix in ("", "id", "nr", "no", "number", "code")} | {"pid"}
RATER_AT_A_PINCH = {"prolificpid", "prolificid", "userid", "user", "runid", "responseid", "person", "ppt", "vp"}
RATER_AT_A_PINCH |= {"participantprivateid"}  # Gorilla's

ONE_ITEM = re.compile(r"(card|item|stimulus|stim|object|word|term|product|image|picture)(id|label|name)?|name|label")
PILE = re.compile(r"(pile|category|cluster|group)(id|label|name|number|no|nr)?")
ANCHOR = {role + thing for role in ("anchor", "reference", "ref", "target", "query") for thing in ("", *_THINGS)}
ANCHOR |= {"head", "probe", "standard", "cue"}
CHOSEN = {"chosen", "winner", "positive", "closer", "nearer", "selected"}
ODD = {"odd", "oddoneout", "oddone", "odditem"}
PLACES = ("left", "top", "first", "middle", "centre", "center", "second", "third", "bottom", "right")  # in order
_OPTION = "|".join([*_THINGS, "option", "opt", "alternative", "choice", "candidate", "comparison", "other", "foil"])
OPTION_LIST = {"choices", "options", "stimuli", "items", "images", "alternatives", "triplet"}
_PLACE = "|".join(PLACES)
OPTION = re.compile(
    rf"({_OPTION}|{'|'.join(OPTION_LIST)})(\d+|[a-h]|{_PLACE})|({_PLACE})({_OPTION})?|other|loser|negative|farther|unchosen|foil|[abc]"
)

_ANSWER = re.compile(r"resp|answer|rating|slider|judg|keys|button|choice|similar")
# The clocks and counters that jsPsych, PsychoPy, Qualtrics, pandas and R write beside the data.
_CLOCKS = {
    "rt",
    "rts",
    "time",
    "timestamp",
    "latency",
    "duration",
    "elapsed",
    "onset",
    "start",
    "started",
    "stopped",
    "ms",
    "date",
}
_COUNTERS = {"index", "idx", "order", "framerate", "unnamed"}
_BOOKKEEPING = re.compile(
    r"(trial|block|session|run|row|pair|rep|repeat|repetition|side)?(n|no|nr|num|number|id)?|x|.*this(rep|trial|row)?[nt]|.*time|.*index"
)


def words_of(heading: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))))


def item_headings(row: Iterable[str]) -> tuple[str, str] | None:
    """The keys of a usual pair of headings for the two items, if the row has one."""
    keys = set(map(heading_key, row))
    return next((pair for pair in _ITEM_PAIRS if keys.issuperset(pair)), None)


def is_bookkeeping(heading: str) -> bool:
    """A reaction time, a clock, a counter or no heading at all."""
    return bool(words_of(heading) & (_CLOCKS | _COUNTERS) or _BOOKKEEPING.fullmatch(heading_key(heading)))


def names_an_answer(heading: str) -> bool:
    return bool(_ANSWER.search(heading_key(heading))) or heading_key(heading) in RATING


def names_no_rater(heading: str) -> bool:
    """Whether a column of ratings has a usual heading. Any other could be the name of who gave them."""
    return names_an_answer(heading) or heading_key(heading) in _VALUES or heading.startswith("column ")


def summaries_among(names: Iterable[str]) -> set[str]:
    """Those of some raters' names that stand for a mean, a total or the like, unless all do."""
    keys = {name: heading_key(name) for name in names}
    words = _SUMMARIES | _SHORT_SUMMARIES if _SUMMARIES.intersection(keys.values()) else set()
    found = {name for name, key in keys.items() if key in words}
    return found if len(found) < len(keys) else set()


def stem(heading: str) -> str:
    """The heading without its numbers, which `P01` and `P02`, or `rating` and `rating.1`, have in common."""
    return re.sub(r"\d+", "", heading_key(heading))
