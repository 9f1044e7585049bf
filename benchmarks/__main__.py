"""Prints Markdown tables, from which docs/performance.md is written."""

import argparse
import runpy
import shutil
from pathlib import Path

from benchmarks import (
    boards,
    calibration,
    choices,
    groups,
    hyperplanes,
    pictures,
    predictors,
    product,
    ratings,
    sampling,
    scaling,
    terms,
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
SECTIONS = {
    "sweep": scaling.sweep,
    "avx2": scaling.sweep_on_avx2,
    "few-starts": scaling.few_starts,
    "small": scaling.small,
    "sizes": lambda: scaling.sizes(options.plot),
    "metric": scaling.metric,
    "large": scaling.large,
    "compiling": scaling.compiling,
    "ratings": ratings.simulated,
    "dimensions": sampling.dimensions,
    "regions": sampling.regions,
    "planning": sampling.planning,
    "many-choices": choices.large,
    "boards": boards.boards,
    "svm": hyperplanes.svm,
    "learners": hyperplanes.learners,
    "terms": terms.terms,
    "corpus": terms.corpus,
    "verdicts": calibration.verdicts,
    "tasks": calibration.other_tasks,
    "groups": groups.groups,
    "predictors": predictors.simulated,
    "commands": product.commands,
    "growth": product.growth,
    "cluster": product.cluster,
    "outside": lambda: scaling.outside(options.outside),
    "raters": lambda: ratings.held_out_raters(options.outside, trial),
    "rocks": lambda: ratings.rocks(options.outside, trial),
    "choices": lambda: choices.beside_cblearn(options.outside, options.cblearn),
    "rsatoolbox": lambda: predictors.beside_rsatoolbox(options.outside, options.rsatoolbox),
    "release": lambda: product.beside_release(options.released, options.outside),
    "pictures": lambda: pictures.pictures(options.outside),
}
NEED_OUTSIDE, NEED_R = (
    {"outside", "raters", "rocks", "choices", "rsatoolbox", "release", "pictures"},
    {"sweep", "avx2", "few-starts", "small", "sizes", "outside", "raters"},
)

if __name__ == "__main__":
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--outside", type=Path, help="a folder with rocks/, colours/, mur92/ and the other sets")
    parser.add_argument("--plot", type=Path, help="where to save the plot of time against items")
    parser.add_argument("--cblearn", type=Path, help="the Python of an environment that has cblearn, for choices")
    parser.add_argument("--rsatoolbox", type=Path, help="the Python of an environment that has rsatoolbox")
    parser.add_argument("--released", type=Path, help="the shape-space command of release 0.1.0, for release")
    parser.add_argument("--trial", help="a Python file whose fit_ratings is a further peer for raters and rocks")
    options = parser.parse_args()
    trial = runpy.run_path(options.trial)["fit_ratings"] if options.trial else None
    for name in options.sections or [name for name in SECTIONS if options.outside or name not in NEED_OUTSIDE]:
        if name not in SECTIONS or (name in NEED_OUTSIDE and not options.outside):
            parser.error(f"{name} is not a section, or needs --outside")
        if name in NEED_R and not shutil.which("Rscript"):
            print(f"\nSkipped {name}: it needs R with vegan, such as Debian's r-cran-vegan.")
        elif name == "rsatoolbox" and not options.rsatoolbox:
            print("\nSkipped rsatoolbox: it needs --rsatoolbox.")
        elif name == "release" and not options.released:
            print("\nSkipped release: it needs --released.")
        elif name == "choices" and not options.cblearn:
            print("\nSkipped choices: it needs --cblearn.")
        else:
            SECTIONS[name]()
