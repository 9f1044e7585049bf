"""Rewrite the committed outputs: the notebooks, and the headline figures and table. Read the diff before committing."""

import shutil
import tempfile
from pathlib import Path

from analysis.report.catalogue import notebooks
from analysis.report.execution import Executor

HEADLINE = Path(__file__).parents[1] / "reports" / "headline"


def main() -> None:
    HEADLINE.mkdir(parents=True, exist_ok=True)
    for notebook in notebooks():
        with tempfile.TemporaryDirectory() as folder, Executor(Path(folder), {}) as executor:
            executor.run_all([notebook], {}, lambda done, seconds: print(done.name))
            for message in executor.messages:
                print(message)
            shutil.copy(Path(folder, notebook.path.name), notebook.path)
            for name in ("figures/kappa_with_chance.png", "figures/plane_with_directions.png", "tables/claims.csv"):
                if (path := Path(folder, "output", "shapes", name)).exists():
                    shutil.copy(path, HEADLINE)


if __name__ == "__main__":
    main()
