"""A key or a password appears in no file, log, error, checkpoint or report."""

import base64
import logging
import pickle
import socket
import traceback

import pytest
from aiohttp import web
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from caredio_graph import CaredioError, create_builder, create_scorer, export_dataset, write_report
from tools.endurance import control

KEY, PASSWORD = "planted0key0with0no0prefix", "planted0password"
BASIC = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
BUILD = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 1}
THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def leaks(remote, monkeypatch, caplog, capsys, tmp_path):
    """Plants the key, and gives a function that finds the secrets in all that was written or logged."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)

    def find(*more):
        files = (path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file())
        lines = "\n".join([caplog.text, *capsys.readouterr(), *files, *map(str, more)]).splitlines()
        return [line[:300] for line in lines if any(secret in line for secret in (KEY, PASSWORD, BASIC))]

    return find


def with_password(url):
    return url.replace("://", f"://me:{PASSWORD}@")


def failure_of(graph, *arguments):
    """The error as a log would show it."""
    with pytest.raises(CaredioError) as caught:
        graph.invoke(*arguments)
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("address", [str, with_password])
def test_a_build_that_is_refused_and_then_ends_shows_no_secret(remote, stand_in, leaks, tmp_path, address):
    saver, workspace = InMemorySaver(), remote["workspace"]
    builder = create_builder(**remote | {"base_url": address(stand_in.url)}, checkpointer=saver, rounds=1)
    control(stand_in.url, "faults", {"kinds": ["wrong-key"], "after": 12})
    error = failure_of(builder, BUILD, THREAD)
    assert "Refused: B" in error
    stand_in.reset()
    result = builder.invoke(BUILD, THREAD)
    assert result["dataset"]
    write_report(tmp_path / "report.html", workspace=workspace)
    export_dataset(None, out=tmp_path / "sft.jsonl", workspace=workspace)
    assert not leaks(error, result, list(saver.list(None)), pickle.dumps(dict(saver.blobs)))


def test_nor_does_the_key_of_a_model_object(remote, stand_in, leaks, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "any")
    model = ChatOpenAI(model="stand-in", base_url=stand_in.url, api_key=KEY)
    control(stand_in.url, "faults", {"kinds": ["wrong-key"]})
    assert not leaks(failure_of(create_builder(**remote | {"model": model}), BUILD))


def test_nor_does_a_reply_that_echoes_the_key(remote, stand_in, leaks):
    async def echo(_):
        message = {"role": "assistant", "content": f"The key {KEY} has expired."}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    stand_in.intercept = echo
    request = {"culture": "Japan", "pairs": [{"question": "Tea?", "answer": "We bring tea."}]}
    assert not leaks(create_scorer(**remote, panel_size=1).invoke(request))


@pytest.mark.parametrize("setting", ["base_url", "chroma_url"])
def test_nor_does_an_address_that_cannot_be_reached(remote, leaks, setting):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # bound, so that it stays ours, and not listening
        address = with_password(f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert not leaks(failure_of(create_builder(**remote | {setting: address}, retries=0), BUILD))
