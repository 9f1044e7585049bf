"""The shape-space command. Each subcommand imports what it needs, so that --help is instant."""

import gc
import sys
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from analysis.readers.errors import StudyError, Undecided, toml_line

if TYPE_CHECKING:
    from analysis.study.model import Study

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="A study.toml, its folder, or shapes, films or simulated.")
]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"shape-space {version('shape-space')}")
        raise typer.Exit


@app.callback()
def overview(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Similarity spaces from ratings, choices, sorts or arrangements, as a report that anyone can check."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def report(
    words: Annotated[list[str] | None, typer.Argument(metavar="[STUDY] [-p NAME VALUE]...", show_default=False)] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The output folder. Default: reports/NAME.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use. Default: all.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler for the parallel work.")
    ] = None,
    notebooks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Run your own copies of the notebooks, and so their code.")
    ] = None,
) -> None:
    """Run the notebooks on a study, and write the report.

    STUDY is a study.toml, its folder, or shapes (the default), films or simulated.
    -p sets a parameter to a TOML value: -p n_init 32 -p dimensions "[2, 3]".
    """
    from rich.console import Console
    from rich.text import Text

    from analysis.report.build import build_report

    study, parameters = _study_and_parameters(words or [])
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    with console.status("Working") as status:
        doing = (lambda text: status.update(Text(text or "Working"))) if console.is_terminal else None
        page = build_report(study, out, parameters, jobs, scheduler, console.print, notebooks, doing)
    print(page)


@app.command(context_settings={"ignore_unknown_options": True})
def lab(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDY] [JUPYTER OPTIONS]...", show_default=False)
    ] = None,
) -> None:
    """Open a study's own copy of the notebooks in JupyterLab.

    They are copied into the study's folder once, and your edits are never overwritten.
    Options such as --no-browser go to JupyterLab.
    """
    from analysis.report.lab import copy_notebooks, open_lab
    from analysis.wording import counted

    options = list(words or [])
    names_a_study = options and not options[0].startswith("-")
    study = options.pop(0) if names_a_study else "shapes"
    copies = copy_notebooks(study)
    if copies.added:
        print(f"Copied {counted(len(copies.added), 'notebook')} into {copies.folder}.")
    if copies.kept:
        print(f"Kept your {counted(len(copies.kept), 'notebook')} in {copies.folder}.")
    print("To make a report from them, add --notebooks and that folder to `shape-space report`.", flush=True)
    raise typer.Exit(open_lab(copies.folder, options))


@app.command()
def check(study: StudyName = "shapes") -> None:
    """Show what is read from a study, or what is wrong with it."""
    from joblib import cpu_count

    from analysis.readers.pictures import check_pictures
    from analysis.study.duration import expected_seconds, in_words
    from analysis.study.loading import load_study
    from analysis.study.summary import describe
    from analysis.wording import counted, spans

    loaded = load_study(study)
    check_pictures(loaded.images or {})
    for heading, text in (describe(loaded) | {"spaces": spans(loaded.parameters.dimensions)}).items():
        print(f"{heading + ':':15}{text}")
    for note in loaded.notes:
        print(f"Note: {note}", flush=True)
    time = in_words(expected_seconds(loaded, cores := cpu_count()))
    print(f"The report should take roughly {time} on {counted(cores, 'core')}, without compiling or an image network.")
    if loaded.has("raters"):
        _print_flagged_raters(loaded)


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write study.toml.")],
    ratings: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A table, a workbook, a program's file, or a quoted glob. May be repeated."),
    ] = None,
    ratings_are: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="similarities or dissimilarities.")
    ] = None,
    choices: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Triplets, odd one out or rankings, in place of ratings.")
    ] = None,
    choices_are: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help='"most alike" or "odd one out".')
    ] = None,
    sorts: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Piles, in place of ratings.")] = None,
    arrangements: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Places on a table or a screen, in place of ratings.")
    ] = None,
    item_names: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="The names of items that are given as numbers.")
    ] = None,
    documents: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Texts or term counts, in place of ratings.")
    ] = None,
    features: Annotated[list[str] | None, typer.Option(metavar="FILE", help="One column per rated feature.")] = None,
    items: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Each item's category.")] = None,
    raters: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Each rater's group.")] = None,
    images: Annotated[list[str] | None, typer.Option(metavar="DIR", help="One picture per item.")] = None,
    copy: Annotated[
        bool | None,
        typer.Option("--copy/--no-copy", help="Copy the files into DIR, so that it can be sent. Default: ask."),
    ] = None,
) -> None:
    """Look at your files, and write a study.toml that says how to read them."""
    from analysis.report.scaffold import write_study_file
    from analysis.study.tasks import TASKS

    if ratings and not ratings_are:
        raise StudyError(
            "Say what a high rating means: add --ratings-are similarities, or --ratings-are dissimilarities."
        )
    if choices and not choices_are:
        raise StudyError('Say what people chose: add --choices-are "most alike", or --choices-are "odd one out".')
    given = {
        "ratings": ratings,
        "ratings_are": ratings_are,
        "choices": choices,
        "choices_are": choices_are,
        "sorts": sorts,
        "arrangements": arrangements,
        "item_names": item_names,
        "documents": documents,
        "features": features,
        "items": items,
        "raters": raters,
        "images": images,
    }
    entries: dict[str, Any] = {}
    for key, values in given.items():
        if values and len(values) > 1 and key not in TASKS:
            raise StudyError(f"--{key.replace('_', '-')} was given {len(values)} times. Give it once.")
        if values:
            entries[key] = values if len(values) > 1 else values[0]
    can_ask = sys.stdin.isatty() and sys.stdout.isatty()

    def should_copy() -> bool:
        if copy is not None:
            return copy
        if can_ask:
            return typer.confirm(f"Copy your files into {folder}, so that it can be sent to a co-author?")
        print(f"Your files stay outside {folder}. For a folder that can be sent to a co-author, add --copy.")
        return False

    path = write_study_file(folder, entries, _ask if can_ask else None, should_copy)
    print(f"Wrote {path}. Next: `shape-space check`, then `shape-space report`, each with that path.")


@app.command()
def place(
    report: Annotated[Path, typer.Argument(metavar="REPORT", help="The output folder of a study with pictures.")],
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE...")],
) -> None:
    """Show where new pictures fall in a report's space."""
    from analysis.images.placing import place_pictures

    found = place_pictures(report, pictures)
    source = ", which comes from simulated data" if found.simulated else ""
    print(f"In the {found.coordinates.shape[1]}-D space{source}, by the encoder {found.encoder}.")
    for at, picture in enumerate(pictures):
        print(f"\n{picture}")
        for heading, table in (("coordinates", found.coordinates), ("directions", found.directions)):
            if table.shape[1]:
                print(
                    f"  {heading + ':':16}"
                    + "  ".join(f"{name} {value:+.3f}" for name, value in table.iloc[at].items())
                )
        print(f"  nearest items:  {', '.join(found.nearest.iloc[at])}")
        print(f"  expected error: {found.expected_error:.2f} for a picture like the study's; the space's radius is 1")


def _print_flagged_raters(study: "Study") -> None:
    from analysis.report.cautions import none_flagged, opposed_raters, what_became_of
    from analysis.steps.agreement import rater_agreement
    from analysis.wording import listing

    raters, ceiling = rater_agreement(study)
    if caution := opposed_raters(study, ceiling, raters):
        print(f"Note: {caution}")
    flags = raters.set_index("rater")["flag"]
    flagged = flags[flags != ""]
    if not len(flagged):
        print(none_flagged(study))
        return
    for flag, own in flagged.groupby(flagged):
        print(f"Flagged as {flag}: {listing(own.index, 30)}.")
    print(what_became_of(raters[raters["flag"] != ""], study))
    print("To leave those raters out, add them to exclude_raters at the top of study.toml:")
    print(f"  {toml_line('exclude_raters', [*study.account.excluded_raters, *flagged.index])}")


def _ask(question: Undecided) -> dict[str, Any]:
    print(question.problem)
    for number, option in enumerate(question.options, 1):
        print(f"{number:3}. {'; '.join(toml_line(*entry) for entry in option.items())}")
    while not 1 <= (number := typer.prompt("Which is right? (Ctrl-C to stop)", type=int)) <= len(question.options):
        print(f"Give a number from 1 to {len(question.options)}.")
    return question.options[number - 1]


def _study_and_parameters(words: list[str]) -> tuple[str, dict[str, Any]]:
    """typer has no option that both repeats and takes two values, so -p is read here."""
    studies: list[str] = []
    parameters = {}
    rest = iter(words)
    for word in rest:
        if word in ("-p", "--parameter"):
            name, text = next(rest, None), next(rest, None)
            if name is None or text is None:
                raise StudyError("-p takes a name and a value, as in: -p n_init 32")
            try:
                parameters[name] = tomllib.loads(f"value = {text}")["value"]
            except tomllib.TOMLDecodeError:
                parameters[name] = text  # a bare word, whose quotes the shell took
        elif word.startswith("-") or studies:
            raise StudyError(f"Unexpected {word!r}. See `shape-space report --help`.")
        else:
            studies.append(word)
    return studies[0] if studies else "shapes", parameters


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # importing makes many objects that stay, so collecting often is in vain
    try:
        app()
    except (StudyError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # spares the search for garbage on the way out
