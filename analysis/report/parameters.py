"""A notebook's parameters are its variables. This tells those that the user chose from those left at their default."""

from typing import Any, NamedTuple

from analysis.study.settings import Parameters

Names = dict[str, Any]  # a notebook's globals()
_FILLED_IN = "_filled_in_parameters"  # kept among the names, so that it outlives one `open_run`


class Default(NamedTuple):
    value: Any


def default(value: Any = None) -> Any:
    """In a parameters cell: what study.toml says, or else the usual value.

    `open_run` replaces it by the value in force. To make a choice of your own, write a plain value in its place.
    The brackets show the usual value, and are empty where that depends on the study.
    """
    return Default(value)


def choices(names: Names) -> dict[str, Any]:
    """The parameters that the user set, in any cell."""
    filled_in = names.get(_FILLED_IN, {})
    chosen = {}
    for name in sorted(names.keys() & Parameters.model_fields.keys()):
        value = names[name]
        if isinstance(value, Default):
            if value.value not in (None, Parameters.model_fields[name].default):  # edited inside the brackets
                chosen[name] = value.value
        elif value is not None and repr(value) != filled_in.get(name):
            chosen[name] = value
    return chosen


def fill_in(names: Names, in_force: Parameters) -> None:
    """Give each default its value in force, and remember that the user did not choose it."""
    chosen = choices(names)
    defaults = {name for name, value in names.items() if isinstance(value, Default)} | set(names.get(_FILLED_IN, ()))
    values = in_force.model_dump(include=defaults - chosen.keys())
    names.update(chosen | values)
    names[_FILLED_IN] = {name: repr(value) for name, value in values.items()}
