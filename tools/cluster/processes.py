"""Servers on loopback, each of which ends with its `with` block."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
_STARTUP_SECONDS = 180
_OWN = ("CAREDIO_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "LANGGRAPH_")


def program(name: str) -> str:
    """From this Python's environment, or else from PATH."""
    found = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if not found:
        raise SystemExit(f"{name} is not installed. docs/serving.md lists what this needs.")
    return found


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """These settings, and none of the developer's own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_OWN)}
    return {**kept, "no_proxy": HOST, **settings}


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[bytes]
    port: int
    log: Path

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def wait(self) -> None:
        """Until it takes connections."""
        deadline = time.monotonic() + _STARTUP_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((HOST, self.port)):
                return
            time.sleep(0.1)
        raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-3_000:]}")

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def started(
    command: Sequence[str], log: Path, settings: Mapping[str, str], *, cwd: Path, user: str | None = None
) -> Iterator[Service]:
    """Start a server on a free port, which replaces PORT in the command."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(port) if word == "PORT" else word for word in command],
            cwd=cwd,
            env=environment(settings),
            user=user,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    service = Service(process, port, log)
    try:
        yield service
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        service.kill()


@contextmanager
def chroma(folder: Path) -> Iterator[Service]:
    command = [program("chroma"), "run", "--path", "chroma", "--host", HOST, "--port", "PORT"]
    with started(command, folder / "chroma.log", {"ANONYMIZED_TELEMETRY": "false"}, cwd=folder) as service:
        service.wait()
        yield service
