"""What a provider can do to a run, over real HTTP."""

import asyncio
import itertools
import json
import math
import socket
from collections import Counter

import pytest
from aiohttp import web
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI

from caredio_graph import CaredioError, create_optimizer, create_scorer
from caredio_graph.judges.origin_prompts import TRANSLATE
from caredio_graph.runtime import Resources
from tools.endurance import control

PAIR = {"question": "What do you usually bring?", "answer": "We bring the tea that they like."}
REQUEST = {"culture": "Japan", "contrasts": ["China"], "pairs": [PAIR]}
WRITTEN = json.dumps({"items": [{"id": 1, "answer": PAIR["answer"]}]})
# Only a small judge is asked for log-probabilities.
SMALL = {"small_model": True}

pytestmark = pytest.mark.usefixtures("waits")


def failure(status, message="Something went wrong.", code=None, headers=None):
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)


def fail(stand_in, kind, times, *response, **details):
    """Fail each request of one kind so many times, and return how often each was sent."""
    sent = Counter()

    async def intercept(call):
        if kind not in (None, call.kind):
            return None
        sent[call.text] += 1
        return failure(*response, **details) if sent[call.text] <= times else None

    stand_in.intercept = intercept
    return sent


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_passing_fault_drops_no_vote(remote, stand_in, tmp_path, status):
    expected = create_scorer(**remote | {"workspace": tmp_path / "other"}).invoke(REQUEST)
    sent = fail(stand_in, "panel", 2, status)
    assert create_scorer(**remote).invoke(REQUEST) == expected
    assert set(sent.values()) == {3}


def test_retry_after_is_obeyed_by_every_request(remote, stand_in, waits):
    sent = fail(stand_in, "split", 1, 429, headers={"Retry-After": "100"})
    [pair] = create_scorer(**remote).invoke(REQUEST)["scored"]
    assert waits.count(100) == len(sent) == 1
    assert len(waits) >= len(sent) + len(pair.votes), "the votes, which were not refused, wait too"


def test_when_retries_run_out_the_run_stops_and_can_continue(remote, stand_in, waits):
    sent = fail(stand_in, "panel", math.inf, 500, "The server is overloaded.")
    graph = create_scorer(**remote, retries=3, panel_size=1)
    with pytest.raises(CaredioError, match=r"openai:stand-in failed.*overloaded"):
        graph.invoke(REQUEST)
    assert list(sent.values()) == [4], "no other layer retries"
    assert waits == sorted(waits)
    stand_in.reset()
    assert graph.invoke(REQUEST)["scored"][0].scores.total is not None
    assert list(stand_in.stats()["kinds"]) == ["panel"]


@pytest.mark.parametrize(("status", "advice"), [(401, "Check the API key"), (404, "Check the model's name")])
def test_a_wrong_key_or_model_gives_one_clear_error(remote, stand_in, status, advice):
    sent = fail(stand_in, None, math.inf, status, "Refused for the key sk-not0a0real0key.")
    with pytest.raises(CaredioError, match=advice) as caught:
        create_scorer(**remote).invoke(REQUEST)
    assert sent.total() == 1
    assert "not0a0real0key" not in str(caught.value)


def test_an_unreachable_address_gives_one_clear_error(remote, waits):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # bound, so that it stays ours, and not listening
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        with pytest.raises(CaredioError, match="Check the address"):
            create_scorer(**remote | {"base_url": address}).invoke(REQUEST)
    assert sum(waits) < 5


def test_a_missing_key_says_what_to_set(remote, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(CaredioError, match="OPENAI_API_KEY"):
        create_scorer(**remote).invoke(REQUEST)


def test_a_content_filter_is_an_abstention(remote, stand_in):
    sent = fail(stand_in, "shares", math.inf, 400, code="content_filter")
    result = create_scorer(**remote).invoke(REQUEST)
    [pair] = result["scored"]
    assert pair.scores.distinctiveness is None
    assert pair.scores.representativeness is not None
    assert result["usage"].abstentions == sent.total() == 1


@pytest.mark.parametrize("model", ["openai:no-logprobs", "openai:ignores-logprobs", "openai:no-temperature"])
def test_missing_options_are_found_out_once_and_recorded(remote, stand_in, model):
    remote |= SMALL
    create_scorer(**remote | {"model": model}).invoke(REQUEST)
    stand_in.reset()
    control(stand_in.url, "faults", {"kinds": ["quota"], "after": 10**6})  # which counts refused requests too
    [pair] = create_scorer(**remote | {"model": model}).invoke(REQUEST | {"culture": "India"})["scored"]
    assert {vote.source for vote in pair.votes} == {"stated"}
    assert pair.scores.total is not None
    assert "unknown" not in stand_in.stats()["kinds"]
    answered = stand_in.stats()["calls"] + stand_in.stats()["embedding_calls"]
    assert control(stand_in.url, "faults")["requests"] == answered


@pytest.mark.parametrize("form", ["", "-empty", "-unopened", "-apart", "-blocks"])
def test_a_reasoning_model_works_and_its_thoughts_reach_no_output(remote, form):
    model = {"model": f"openai:stand-in-thinking{form}"}
    graph = create_optimizer(**remote | model, answer_words=30, rounds=1 if form else 2, panel_size=3)
    result = graph.invoke({"culture": "Japan", "question": PAIR["question"], "contrasts": ["China"]})
    assert result["usage"].abstentions == result["usage"].unparsed == 0
    assert all(each.winner is not None for each in result["rounds"])
    assert "think>" not in str(result)
    assert "weigh this" not in str(result)


@pytest.mark.parametrize(
    ("content", "delivered"),
    [
        (f"<think>secret</think>{WRITTEN}", True),
        (f"<think></think>\n{WRITTEN}", True),
        (f"secret\n</think>\n{WRITTEN}", True),
        ([{"type": "reasoning", "reasoning": "secret"}, {"type": "text", "text": WRITTEN}], True),
        (f"<think>A secret draft: {WRITTEN}", False),
    ],
    ids=["full", "empty", "closing only", "content blocks", "unclosed"],
)
def test_no_form_of_reasoning_reaches_an_answer(scripted, offline, content, delivered):
    graph = create_optimizer(scripted(answer=AIMessage(content)), **offline, rounds=1)
    result = graph.invoke({"culture": "Japan", "question": PAIR["question"]})
    assert (result["sample"] and result["sample"].answer) == (PAIR["answer"] if delivered else None)
    assert "secret" not in str(result)


@pytest.mark.parametrize("logprob", [None, -9999.0, -math.inf, math.nan])
def test_odd_log_probabilities_give_finite_scores(scripted, offline, logprob):
    def origin(call):
        own, other = "AB" if "Japan" in call["options"].splitlines()[0] else "BA"
        top = [{"token": f" {own}", "logprob": 0.0}, {"token": other, "logprob": logprob}]
        return AIMessage(own, response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})

    [pair] = create_scorer(scripted(origin=origin), **offline, **SMALL).invoke(REQUEST)["scored"]
    assert 0 < pair.scores.distinctiveness <= 1
    assert json.loads(json.dumps(pair.model_dump(), allow_nan=False))["origin"]["Japan"] > 0.5


def test_odd_log_probabilities_from_a_server_still_give_votes(remote):
    [pair] = create_scorer(**remote | {"model": "openai:odd-logprobs"}, **SMALL).invoke(REQUEST)["scored"]
    assert "logprobs" in {vote.source for vote in pair.votes}
    assert json.loads(json.dumps(pair.model_dump(), allow_nan=False))["scores"]["total"] is not None


def test_samples_of_one_prompt_stay_distinct_where_no_seed_is_sent(remote, stand_in):
    numbers = itertools.count()

    async def write_anew(_):
        text = f"We usually bring gift number {next(numbers)} to the family."
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return web.json_response({"choices": [choice]})

    async def draw(number):
        writer = Resources("openai:no-temperature", None, None, None, remote).writer
        return await writer.write(TRANSLATE, {"text": "Tea"}, str, max_tokens=50, draw=[number])

    asyncio.run(draw(-1))
    stand_in.intercept = write_anew
    first, second, first_again = (asyncio.run(draw(number)) for number in (0, 1, 0))
    assert first == first_again != second


def test_requests_at_once_reach_the_limit_and_stay_within_it(remote, stand_in):
    limit, waiting, peak, full = 3, 0, 0, asyncio.Event()

    async def hold_until_full(call):
        nonlocal waiting, peak
        if call.kind == "panel":
            waiting += 1
            peak = max(peak, waiting)
            if waiting == limit:
                asyncio.get_running_loop().call_later(0.1, full.set)
            await asyncio.wait_for(full.wait(), 60)
            waiting -= 1

    stand_in.intercept = hold_until_full
    pairs = [PAIR | {"answer": f"We bring the gift that is number {number}."} for number in range(4)]
    create_scorer(**remote, concurrency=limit).invoke(REQUEST | {"pairs": pairs})
    assert peak == limit


def test_equal_requests_are_paid_for_once(remote, stand_in, tmp_path):
    once = create_scorer(**remote | {"workspace": tmp_path / "other"}, **SMALL).invoke(REQUEST)
    stand_in.reset()
    twice = create_scorer(**remote, **SMALL).invoke(REQUEST | {"pairs": [PAIR, PAIR]})
    assert twice["scored"] == once["scored"] * 2
    assert stand_in.stats()["calls"] == once["usage"].calls


def test_a_model_object_works_and_callbacks_see_every_call(remote, stand_in):
    handler = UsageMetadataCallbackHandler()
    model = ChatOpenAI(model="stand-in", base_url=stand_in.url, streaming=True)
    graph = create_scorer(**remote | {"model": model}, **SMALL)
    [pair] = graph.invoke(REQUEST, {"callbacks": [handler]})["scored"]
    assert {vote.source for vote in pair.votes} == {"logprobs"}
    assert handler.usage_metadata["stand-in"]["input_tokens"] == stand_in.stats()["prompt_tokens"]


def test_a_model_objects_own_retries_do_not_multiply_ours(remote, stand_in):
    sent = fail(stand_in, "panel", math.inf, 500, headers={"Retry-After": "0.001"})
    model = ChatOpenAI(model="stand-in", base_url=stand_in.url)
    with pytest.raises(CaredioError):
        create_scorer(**remote | {"model": model}, retries=1, panel_size=1).invoke(REQUEST)
    assert list(sent.values()) == [2]
