"""Headless Chromium, driven through ChromeDriver's WebDriver API."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

PROGRAMS = ("chromium", "chromedriver")
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "Left": "\ue012", "Right": "\ue014"}
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


class Browser:
    def __init__(self, url: str) -> None:
        self.url = url

    def call(self, path: str, body: Any = None, method: str = "POST") -> Any:
        request = Request(self.url + path, json.dumps(body or {}).encode(), method=method)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                return json.load(response)["value"]
        except HTTPError as error:
            raise RuntimeError(json.load(error)["value"]["message"]) from None

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def visit(self, url: str, width: int = 1280, height: int = 900, scheme: str = "light") -> None:
        self.call("/url", {"url": "about:blank"})
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)
        self.call("/url", {"url": url})

    def run(self, script: str, *arguments: Any) -> Any:
        """The result of a function's body, which may return a promise."""
        return self.call("/execute/sync", {"script": script, "args": arguments})

    def wait(self, condition: str) -> None:
        """Until an expression is true. WebDriver gives up after 30 seconds."""
        self.run(f"while (!({condition})) await new Promise(requestAnimationFrame)")

    def texts(self, selector: str) -> list[str]:
        """Of the visible elements that match."""
        found = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return list(self.run(f"return {found}.map(e => e.textContent)", selector))

    def click(self, selector: str) -> None:
        [element] = self.call("/element", {"using": "css selector", "value": selector}).values()
        self.call(f"/element/{element}/click")

    def press(self, *keys: str) -> None:
        """Each is a key's name, or text to type."""
        letters = "".join(KEYS.get(key, key) for key in keys)
        actions = [{"type": kind, "value": letter} for letter in letters for kind in ("keyDown", "keyUp")]
        self.call("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})

    def problems(self) -> list[str]:
        """The console's errors and warnings since the last call, refused requests included."""
        return [entry["message"] for entry in self.call("/se/log", {"type": "browser"})]


@contextmanager
def chromium() -> Iterator[Browser]:
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options = {"binary": shutil.which("chromium"), "args": [*_FLAGS, *["--no-sandbox"] * as_root]}
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            lines = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout or ())
            browser = Browser(f"http://127.0.0.1:{next(filter(None, lines))[1]}/session")
            session = browser.call("", {"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}})
            browser.url += f"/{session['sessionId']}"
            try:
                yield browser
            finally:
                browser.call("", method="DELETE")
        finally:
            driver.terminate()
