"""The graphs of langgraph.json, under the real development server."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def client(stand_in, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    for name in ("graphs", "pyproject.toml"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "langgraph.json").write_bytes((ROOT / "langgraph.json").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    own = ("CAREDIO_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "CAREDIO_MODEL": "openai:stand-in",
        "CAREDIO_EMBEDDINGS": "openai:stand-in",
        "OPENAI_BASE_URL": stand_in.url,
        "OPENAI_API_KEY": "any-key",
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
        "no_proxy": "127.0.0.1",
    }
    command = [
        Path(sys.executable).with_name("langgraph"),
        "dev",
        "--no-browser",
        "--no-reload",
        "--port",
        str(port),
    ]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        sdk = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
        for _ in range(600):
            assert server.poll() is None, (folder / "log").read_text()
            try:
                sdk.assistants.search()
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield sdk
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def assistant(client, graph):
    return client.assistants.search(graph_id=graph)[0]["assistant_id"]


@pytest.mark.parametrize("graph", json.loads((ROOT / "langgraph.json").read_text())["graphs"])
def test_inputs_and_choices_are_described_and_name_no_endpoint_or_path(client, graph):
    schemas = client.assistants.get_schemas(assistant(client, graph))
    fields = schemas["input_schema"]["properties"] | (schemas["context_schema"] or {}).get("properties", {})
    assert all(field["description"] for field in fields.values())
    assert ("rounds" in fields) == (graph not in ("chat", "review"))
    assert not {"model", "base_url", "workspace", "profiles"} & set(fields)


def test_the_loop_is_visible_inside_the_build(client):
    nodes = client.assistants.get_graph(assistant(client, "build"), xray=True)["nodes"]
    steps = {"generate", "panel_vote", "classify_divergence", "select", "refine_question"}
    assert {f"optimize:{step}" for step in steps} <= {node["id"] for node in nodes}


def test_a_build_streams_its_progress_and_delivers(client):
    request = {"cultures": ["Deutschland"], "samples": 1}
    events = list(client.runs.stream(None, "build", input=request, stream_mode=["custom", "values"]))
    assert [event.data for event in events if event.event == "error"] == []
    assert {"stage": "round 1", "done": 3, "total": 3} in [event.data for event in events]
    assert [sample["culture"] for sample in events[-1].data["dataset"]] == ["Germany"]


def test_runs_on_a_thread_take_their_own_input_and_context(client):
    thread = client.threads.create()["thread_id"]
    request = {"culture": "Japan", "question": "Who pays at dinner?"}
    first = client.runs.wait(
        thread, "optimize", input={**request, "contrasts": ["Peru"]}, context={"rounds": 1}
    )
    second = client.runs.wait(thread, "optimize", input=request, context={"rounds": 2})
    assert [len(result["rounds"]) for result in (first, second)] == [1, 2]
    assert ["Peru" in result["rounds"][0]["norms"] for result in (first, second)] == [True, False]


def test_score_is_served(client):
    request = {"culture": "Japan", "pairs": [{"question": "Breakfast?", "answer": "Rice."}]}
    assert -1 <= client.runs.wait(None, "score", input=request)["scored"][0]["scores"]["total"] <= 1
