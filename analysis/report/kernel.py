"""The kernel that runs a report's notebooks: IPython's, without anything that the user has set up for it."""

import os
import sys

from ipykernel.kernelapp import IPKernelApp


class PlainKernel(IPKernelApp):
    def load_config_file(self, *arguments: object, **options: object) -> None:
        """Read no ipython_config.py."""

    def init_code(self) -> None:
        """Run no startup file, and not PYTHONSTARTUP."""


if __name__ == "__main__":
    if own_modules := os.environ.get("SHAPE_SPACE_MODULES"):  # those beside notebooks that the user asked to run
        sys.path.append(own_modules)
    PlainKernel.launch_instance()
