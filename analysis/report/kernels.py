"""A kernel of this very interpreter, which can run one notebook after another."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from analysis import progress

_COMMAND = [sys.executable, "-m", "analysis.report.kernel_app", "-f", "{connection_file}"]
_PATIENCE = 0.2  # seconds between looks at whether it lives
_OPTIONS = ["--IPKernelApp.capture_fd_output=False", "--HistoryManager.enabled=False"]


class _Client(AsyncKernelClient):
    """Stays connected from one notebook to the next, as each new connection waits for a fifth of a second."""

    _is_ready = False

    def start_channels(self, *arguments: Any, **options: Any) -> None:
        if not self._is_ready:
            super().start_channels(*arguments, **options)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        if not self._is_ready:
            await super().wait_for_ready(timeout)
            self._is_ready = True


class Kernel(AsyncKernelManager):
    """One that is merely named python3 may be someone else's interpreter."""

    def __init__(self, folder: Path, environment: dict[str, str], stem: Path) -> None:
        """Start it in `folder`, without waiting for it. Its private files begin with `stem`."""
        # Windows has no sockets in files, so there the traffic goes over TCP on this machine, and is encrypted.
        private = {"transport": "ipc", "ip": str(stem)} if os.name == "posix" else {"transport_encryption": "auto"}
        super().__init__(connection_file=str(stem.with_suffix(".json")), client_factory=_Client, **private)
        self._progress = stem.with_suffix(".txt")
        environment = environment | {progress.FILE: str(self._progress)}
        about = {"supported_encryption": "curve"}
        self._spec = KernelSpec(argv=_COMMAND + _OPTIONS, env=environment, language="python", metadata=about)
        self._client: AsyncKernelClient | None = None
        try:
            run_sync(self.start_kernel)(cwd=str(folder))
        except BaseException:  # such as Ctrl-C, before anyone else knows of this kernel
            self.kill()
            raise

    @property
    def kernel_spec(self) -> KernelSpec:
        return self._spec

    def client(self, **settings: Any) -> AsyncKernelClient:  # type: ignore[override]
        self._client = self._client or super().client(**settings)
        return self._client

    def doing(self) -> str:
        """The progress of a long step, or nothing."""
        try:
            return self._progress.read_text(encoding="utf-8")
        except OSError:
            return ""

    def clear(self) -> bool:
        """Forget the last notebook, but keep its imports, which take as long as a short notebook does.

        Says whether that worked. It does not if the kernel has died.
        """
        client = self.client()
        request = client.execute("get_ipython().kernel.parent.forget()", silent=True)
        while run_sync(self.is_alive)():
            with suppress(Empty):
                reply = run_sync(client.get_shell_msg)(timeout=_PATIENCE)
                if reply["parent_header"].get("msg_id") == request:
                    return bool(reply["content"]["status"] == "ok")
        return False

    def close(self) -> None:
        if self.has_kernel:
            run_sync(self.shutdown_kernel)(now=True)
        if self._client:
            self._client.stop_channels()

    def kill(self) -> None:
        """From any thread."""
        if process := getattr(self.provisioner, "process", None):
            with suppress(ProcessLookupError):
                process.kill()
