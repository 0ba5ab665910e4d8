"""Real servers, started once: `langgraph dev` as in the quickstart, and as an operator's own project."""

import asyncio
import json
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from langgraph_sdk import get_sync_client

from tools.cluster.processes import chroma, program, started

ROOT = Path(__file__).parents[2]
TOKENS = {"ana": "a-token-for-ana-0123456789", "ben": "a-token-for-ben-0123456789"}


def _quickstart(folder):
    for name in ("graphs", "pyproject.toml"):
        (folder / name).symlink_to(ROOT / name)
    shutil.copy(ROOT / "langgraph.json", folder)
    shutil.copy(ROOT / ".env.example", folder / ".env")


def _own_project(folder):
    """The langgraph.json that the manual shows."""
    manual = (ROOT / "docs/serving.md").read_text("utf-8")
    shown = next(b for b in (part.split("```")[0] for part in manual.split("```json")[1:]) if "graphs" in b)
    (folder / "langgraph.json").write_text(json.dumps(json.loads(shown)))


@pytest.fixture(scope="session")
def servers(stand_in, tmp_path_factory):
    command = [program("langgraph"), "dev", "--no-browser", "--no-reload", "--port", "PORT"]
    common = {
        "CAREDIO_MODEL": "openai:stand-in",
        "CAREDIO_EMBEDDINGS": "openai:stand-in-embeddings",
        "OPENAI_BASE_URL": stand_in.url,
        "OPENAI_API_KEY": "the-operators-key",
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
    }
    with ExitStack() as stack:

        def start(lay_out, settings):
            lay_out(folder := tmp_path_factory.mktemp("server"))
            words = [*command, "--n-jobs-per-worker", "8"]
            return stack.enter_context(started(words, folder / "server.log", common | settings, cwd=folder))

        store = stack.enter_context(chroma(tmp_path_factory.mktemp("chroma")))
        studio = start(_quickstart, {"CAREDIO_LIMIT_ROUNDS": "4", "CAREDIO_MAX_TOKENS": "2000000"})
        tokens = ",".join(f"{name}:{token}" for name, token in TOKENS.items())
        own = start(_own_project, {"CAREDIO_TOKENS": tokens, "CAREDIO_CHROMA_URL": store.url})
        studio.wait()
        own.wait()
        yield SimpleNamespace(studio=studio, own=own, chroma=store, tokens=TOKENS)


@pytest.fixture
def client(servers, remote):
    """Of the quickstart's server."""
    with get_sync_client(url=servers.studio.url, api_key=None) as client:
        yield client


@pytest.fixture
def client_of(servers, remote):
    """Of the operator's own server, for a token's holder."""
    with ExitStack() as stack:

        def connect(name):
            headers = {"Authorization": f"Bearer {TOKENS[name]}"}
            return stack.enter_context(get_sync_client(url=servers.own.url, api_key=None, headers=headers))

        yield connect


@pytest.fixture
def hold(stand_in, remote):
    """Keeps calls of one kind waiting at the stand-in until they are released."""
    gate = SimpleNamespace(reached=threading.Event(), release=threading.Event(), calls=[])

    def hold(kind):
        async def intercept(call):
            if call.kind == kind:
                gate.calls.append(call)
                gate.reached.set()
                while not gate.release.is_set():  # noqa: ASYNC110
                    await asyncio.sleep(0.02)

        stand_in.intercept = intercept
        return gate

    yield hold
    gate.release.set()
