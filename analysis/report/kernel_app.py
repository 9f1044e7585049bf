"""The kernel that runs a report's notebooks: IPython's, without anything that the user has set up for it."""

import gc
import os
import sys

from ipykernel.kernelapp import IPKernelApp


class PlainKernel(IPKernelApp):
    def load_config_file(self, *arguments: object, **options: object) -> None:
        """Read no ipython_config.py."""

    def init_code(self) -> None:
        """Run no startup file, and not PYTHONSTARTUP. Import what every notebook needs, while none has come."""
        import analysis.report.notebook  # noqa: F401

        gc.freeze()  # or each `forget` would search all that for garbage, which takes as long as a figure

    def forget(self) -> None:
        """Leave no variable and no hook for the next notebook."""
        assert self.shell
        for hook in list(self.shell.events.callbacks["pre_run_cell"]):
            self.shell.events.unregister("pre_run_cell", hook)
        self.shell.reset()


if __name__ == "__main__":
    if own_modules := os.environ.get("SHAPE_SPACE_MODULES"):  # those beside notebooks that the user asked to run
        sys.path.append(own_modules)
    gc.set_threshold(100_000)  # importing and drawing make many objects that stay, so collecting often is in vain
    PlainKernel.launch_instance()
