"""The tasks that people can be given, and the words in which a report speaks of each."""

from typing import NamedTuple


class Task(NamedTuple):
    name: str  # what people gave, which is also its key in study.toml
    held_out: str  # what a cross-validation leaves out
    measure: str  # by which a space is scored, and the heading of that column
    measure_in_full: str  # to stand before a value
    found_alike: str  # completes "items that were …"

    @property
    def by_person(self) -> bool:
        """Whether all pairs of one person come from one act, and so stand or fall together."""
        return self in (SORTS, ARRANGEMENTS)


RATINGS = Task("ratings", "pairs", "tau", "Kendall's tau", "rated alike")
CHOICES = Task("choices", "trials", "accuracy", "an accuracy of", "judged alike")
SORTS = Task("sorts", "sorters", "tau", "a mean tau of", "often put in one pile")
ARRANGEMENTS = Task("arrangements", "raters", "tau", "a mean tau of", "placed side by side")
TASKS = {task.name: task for task in (RATINGS, CHOICES, SORTS, ARRANGEMENTS)}
