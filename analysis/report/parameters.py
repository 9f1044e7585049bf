"""A notebook's parameters are its variables. This tells those that the user chose from those left at their default."""

from typing import Any, NamedTuple

from analysis.study.settings import Parameters

Names = dict[str, Any]  # a notebook's globals()


class Default(NamedTuple):
    value: Any


def default(value: Any = None) -> Any:
    """In a parameters cell: what study.toml says, or else the usual value.

    `open_run` replaces it by the value in force. To make a choice of your own, write a plain value in its place.
    The brackets show the usual value, and are empty where that depends on the study.
    """
    return Default(value)


class _FilledIn:
    """Marks a value that stands in for a default. It acts as the plain value, and whatever is assigned replaces it."""

    origin: tuple[str, str]  # its name and its repr, in case it is given to another name or edited in place


class _Int(_FilledIn, int): ...


class _Float(_FilledIn, float): ...


class _Str(_FilledIn, str): ...


class _List(_FilledIn, list[Any]): ...


_MARKED: dict[type, type] = {int: _Int, float: _Float, str: _Str, list: _List}
_USUAL = {name: field.default for name, field in Parameters.model_fields.items()} | {"output": None}


def choices(names: Names) -> dict[str, Any]:
    """The parameters that the user set, in any cell, and `output` if they set that."""
    chosen = {}
    for name in sorted(names.keys() & _USUAL.keys()):
        value = names[name]
        if isinstance(value, Default):
            is_choice = value.value not in (None, _USUAL[name])  # edited inside the brackets
            value = value.value
        elif isinstance(value, _FilledIn):
            is_choice = value.origin != (name, repr(value))
        else:
            is_choice = value is not None
        if is_choice:
            chosen[name] = value
    return chosen


def fill_in(names: Names, in_force: dict[str, Any]) -> None:
    """Give the variables that hold no choice their values in force."""
    chosen = choices(names)
    names.update(chosen)
    for name in (names.keys() & _USUAL.keys()) - chosen.keys():
        value = in_force[name]
        if value is not None:
            value = _MARKED[type(value)](value)
            value.origin = name, repr(value)
        names[name] = value
