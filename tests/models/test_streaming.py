"""The local model as a LangChain chat model: streams, stop sequences, agents and the standard suites."""

import asyncio
import functools
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_tests import integration_tests, unit_tests

from caredio_graph import CaredioError, create_chat
from caredio_graph.models.local.chat import LocalChatModel
from caredio_graph.models.local.engine import Engine
from caredio_graph.models.local.transcript import Transcript
from tests.models import tiny
from tests.models.tiny import SAYING


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.make(tmp_path_factory.mktemp("tiny"), SAYING)


@pytest.fixture
def parrot(folder):
    return LocalChatModel(model=folder, temperature=0)


def joined(chunks):
    return functools.reduce(operator.add, chunks)


async def test_a_stream_gives_whole_characters_and_ends_as_a_call_does(parrot):
    whole = parrot.invoke("Hi", logprobs=True)
    for chunks in (
        list(parrot.stream("Hi", logprobs=True)),
        [c async for c in parrot.astream("Hi", logprobs=True)],
    ):
        assert [chunk.text for chunk in chunks] == [*SAYING, ""]
        last = joined(chunks)
        assert last.response_metadata["finish_reason"] == "stop"
        assert len(last.response_metadata["logprobs"]["content"]) == len(SAYING.encode()) + 1
        assert last.usage_metadata["total_tokens"] == whole.usage_metadata["total_tokens"]


def test_a_cap_inside_a_character_leaves_no_half_of_it(parrot):
    for reply in (parrot.invoke("Hi", max_tokens=5), joined(parrot.stream("Hi", max_tokens=5))):
        assert (reply.text, reply.response_metadata["finish_reason"]) == ("は", "length")


def test_a_stop_sequence_is_never_shown_and_ends_the_writing(parrot, folder):
    before, stops = SAYING.partition("STOP")[0], ["more", "STOP", "👋 no"]
    own = LocalChatModel(model=folder, temperature=0, stop=stops)
    for reply in (parrot.invoke("Hi", stop=stops), joined(parrot.stream("Hi", stop=stops)), own.invoke("Hi")):
        assert (reply.text, reply.response_metadata["finish_reason"]) == (before, "stop")
        assert reply.usage_metadata["output_tokens"] == len(f"{before}STOP".encode())


@settings(derandomize=True, deadline=None)
@given(st.text("abé日👋", max_size=12), st.lists(st.text("ab日", max_size=3), max_size=3))
def test_the_pieces_are_the_text_up_to_the_first_stop_to_be_written(text, stops):
    transcript, tokens = Transcript(lambda ts: bytes(ts).decode(errors="replace"), stops), list(text.encode())
    pieces = []
    for count in range(1, len(tokens) + 1):
        if not transcript.stopped:
            pieces.append(transcript.follow(tokens[:count], last=count == len(tokens)))
    found = [(text.index(stop) + len(stop), text.index(stop)) for stop in stops if stop and stop in text]
    assert "".join(pieces) == transcript.text == (text[: min(found)[1]] if found else text)


@pytest.mark.parametrize("how", ["closed", "dropped", "cancelled"])
async def test_a_stream_that_no_one_reads_frees_its_place(how, tmp_path, monkeypatch):
    jobs, submit = [], Engine.submit

    def endless(engine, job):
        engine._end_tokens = set()
        jobs.append(job)
        return submit(engine, job)

    monkeypatch.setattr(Engine, "submit", endless)
    model, started = LocalChatModel(model=tiny.make(tmp_path), max_tokens=4_000), asyncio.Event()

    async def read():
        async for _ in model.astream("Hi"):
            started.set()
            if how == "dropped":
                break

    if how == "closed":
        stream = model.stream("Hi")
        next(stream)
        stream.close()
    else:
        reader = asyncio.create_task(read())
        await started.wait()
        reader.cancel()
    # This prompt does not fit beside the first reply's room, so it runs only once that is free.
    await model.ainvoke("x" * 200, max_tokens=1)
    assert jobs[0].done.cancelled() and len(jobs[0].reply) < 4_000


async def test_a_failure_reaches_the_stream_and_the_next_call_works(parrot, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "_write_token", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            list(parrot.stream("Hi"))
        with pytest.raises(ZeroDivisionError):
            _ = [chunk async for chunk in parrot.astream("Hi")]
    assert parrot.invoke("Hi").text == SAYING


def test_an_agent_without_tools_and_the_chat_graph_stream(parrot, offline):
    for graph in (create_agent(parrot, system_prompt="Be kind."), create_chat(parrot, **offline)):
        events = graph.stream({"messages": [("user", "Hi")]}, stream_mode="messages")
        assert [chunk.text for chunk, _ in events if chunk.text] == list(SAYING)


def test_tools_and_images_are_refused_with_a_reason(parrot):
    with pytest.raises(NotImplementedError, match="calls no tools"):
        parrot.bind_tools([joined])
    with pytest.raises(CaredioError, match="only text"):
        parrot.invoke([HumanMessage([{"type": "image", "base64": "AAAA", "mime_type": "image/png"}])])


class Declared:
    """It takes only text, has no tools and so no structured output, and is one model for all its calls."""

    chat_model_class = LocalChatModel
    has_tool_calling = has_tool_choice = has_structured_output = supports_model_override = False

    @pytest.fixture(autouse=True)
    def _tiny(self, folder):
        self.folder = folder

    @property
    def chat_model_params(self):
        return {"model": self.folder, "temperature": 0}


class TestUnit(Declared, unit_tests.ChatModelUnitTests):
    pass


class TestIntegration(Declared, integration_tests.ChatModelIntegrationTests):
    @property
    def supported_usage_metadata_details(self):
        return {"invoke": ["cache_read_input"], "stream": ["cache_read_input"]}

    def invoke_with_cache_read_input(self, *, stream=False):
        model = LocalChatModel(**self.chat_model_params)
        model.invoke("The same again.")
        return joined(model.stream("The same again.")) if stream else model.invoke("The same again.")
