"""A stand-in in a process of its own, so that its CPU time is not taken for the client's."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from tools.stand_in import Simulation

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Server:
    url: str
    simulation: Simulation

    def stats(self) -> Any:
        return self._request("stats")

    def reset(self, *, record: bool = False) -> None:
        self._request("stats/reset?record" if record else "stats/reset", b"")

    def requests(self) -> Any:
        """The chat requests since a reset that asked to record them."""
        return self._request("requests")

    def _request(self, path: str, data: bytes | None = None) -> Any:
        with build_opener(ProxyHandler({})).open(self.url.removesuffix("v1") + path, data) as response:
            return json.load(response)


@contextmanager
def serving(simulation: Simulation) -> Iterator[Server]:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in asdict(simulation).items()]
    command = [sys.executable, "-m", "tools.stand_in", "--port=0", *flags]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (process.stdout and (greeting := process.stdout.readline())):
                raise RuntimeError("The stand-in did not start. Its own error is above.")
            yield Server(greeting.split()[-1], simulation)
        finally:
            process.terminate()
