"""Each of the stand-in's faults, and the habits of particular providers."""

import json

import pytest
from aiohttp import web
from langchain_core.messages import AIMessage
from langchain_openai import AzureChatOpenAI

from caredio_graph import CaredioError, Settings, create_optimizer, create_scorer
from caredio_graph.models import providers
from caredio_graph.models.replies import Reply
from caredio_graph.models.support import FALLBACKS, Support
from tools.endurance import control
from tools.stand_in.faults import PASSING

PAIR = {"question": "What do you usually bring?", "answer": "We bring the tea that they like."}
REQUEST = {"culture": "Japan", "contrasts": ["China"], "pairs": [PAIR]}
PANEL = "You sit on a panel"
NO_QUOTA = ("quota", "no-credit", "spend-limit", "low-balance", "usage-limit", "spend-cap")

pytestmark = pytest.mark.usefixtures("waits")


def reply(content, prompt_tokens=50, **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 1, "total_tokens": prompt_tokens + 1}
    return web.json_response({"choices": [choice], "usage": usage, **more})


def agreeing(call):
    return json.dumps({"items": [{"id": i["id"], "shares": [95] * len(i["claims"])} for i in call.items]})


def refuse_once(stand_in, status, message, headers=None):
    async def intercept(_):
        stand_in.intercept = None
        return web.json_response({"error": {"message": message}}, status=status, headers=headers)

    stand_in.intercept = intercept


@pytest.mark.parametrize("kind", PASSING)
def test_a_passing_fault_in_every_request_changes_nothing(remote, stand_in, tmp_path, kind):
    def score(**more):
        return create_scorer(**remote | more, panel_size=1).invoke(REQUEST)

    expected = score(workspace=tmp_path / "clean")
    stalls = kind == "stall"
    control(stand_in.url, "faults", {"kinds": [kind], "times": 1, "holding": "water wet" * stalls})
    assert score(timeout=2 if stalls else 60) == expected
    struck = control(stand_in.url, "faults")
    assert struck["faults"][kind] == (1 if stalls else struck["requests"] / 2)


@pytest.mark.parametrize("kind", ["truncated", "html", "error-in-200", "null-choices", "no-choices"])
def test_a_broken_reply_is_never_taken_for_a_lack_of_log_probabilities(remote, stand_in, waits, kind):
    control(stand_in.url, "faults", {"kinds": [kind], "times": 5})
    with pytest.raises(CaredioError, match=r"cannot be read.*Check the address"):
        create_scorer(**remote).invoke(REQUEST)
    assert sum(waits) < 5
    stand_in.reset()
    [pair] = create_scorer(**remote, small_model=True).invoke(REQUEST)["scored"]
    assert {vote.source for vote in pair.votes} == {"logprobs"}


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        *((kind, "has quota again") for kind in NO_QUOTA),
        ("not-served", "Use a server that does"),
        ("small-context", "Shorten"),
        ("wrong-key", "API key"),
        ("wrong-model", "name"),
        ("too-long", "Shorten"),
    ],
)
def test_a_lasting_fault_stops_the_run_without_a_retry(remote, stand_in, waits, kind, advice):
    control(stand_in.url, "faults", {"kinds": [kind], "after": 2})
    with pytest.raises(CaredioError, match=advice):
        create_scorer(**remote).invoke(REQUEST)
    assert not waits


def test_an_empty_quota_is_not_taken_for_a_refused_option(remote, stand_in):
    control(stand_in.url, "faults", {"kinds": ["low-balance"]})
    with pytest.raises(CaredioError, match="has quota again"):
        create_scorer(**remote).invoke(REQUEST)
    assert control(stand_in.url, "faults")["requests"] == 1


@pytest.mark.parametrize("kind", ["stall", "context-full"])
def test_a_server_that_cannot_keep_up_is_asked_for_less_at_once(remote, stand_in, kind):
    control(stand_in.url, "faults", {"kinds": [kind]})
    with pytest.raises(CaredioError, match=r"ower --concurrency"):
        create_scorer(**remote, retries=0, timeout=1).invoke(REQUEST)


@pytest.mark.parametrize(
    "kind",
    ["filtered-prompt", "filtered-reply", "blocked-reply", "refusal", "empty", "cut-off", "repetition"],
)
def test_an_unusable_reply_gives_no_sample(remote, stand_in, kind):
    control(stand_in.url, "faults", {"kinds": [kind], "after": 2, "holding": '"messages"'})
    result = create_optimizer(**remote, rounds=1).invoke({"culture": "Japan", "question": PAIR["question"]})
    assert result["sample"] is None
    assert 0 < result["usage"].abstentions <= result["usage"].calls <= 2 * result["usage"].abstentions + 1


def test_the_default_retries_outlast_a_fifth_of_requests_failing_and_end_within_minutes(
    remote, stand_in, waits
):
    control(stand_in.url, "faults", {"kinds": ["server-error"]})
    with pytest.raises(CaredioError, match="the same command continues"):
        create_scorer(**remote).invoke(REQUEST)
    assert 20_000 * 0.2 ** control(stand_in.url, "faults")["requests"] < 0.001
    assert sum(waits) < 150


def test_a_wait_in_milliseconds_is_obeyed(remote, stand_in, waits):
    refuse_once(stand_in, 429, "Slow down.", {"retry-after-ms": "1500", "Retry-After": "2"})
    create_scorer(**remote, panel_size=1).invoke(REQUEST)
    assert waits[0] == 1.5


def test_log_probabilities_may_be_refused_as_forbidden(remote, stand_in):
    refuse_once(stand_in, 403, "You are not allowed to request logprobs from this model")
    [pair] = create_scorer(**remote, small_model=True).invoke(REQUEST)["scored"]
    assert {vote.source for vote in pair.votes} == {"stated"}


def test_a_limit_spent_on_reasoning_may_come_as_an_error(remote, stand_in):
    async def spend_it(call):
        error = {
            "message": "Could not finish the message because max_tokens or model output limit was reached."
        }
        return web.json_response({"error": error}, status=400) if call.kind == "unknown" else None

    stand_in.intercept = spend_it
    [pair] = create_scorer(**remote, panel_size=1, max_tokens=100_000).invoke(REQUEST)["scored"]
    assert pair.scores.total is not None


def test_a_reply_that_fills_anthropics_context_is_cut_off():
    assert Reply.of(
        AIMessage("We", response_metadata={"stop_reason": "model_context_window_exceeded"})
    ).cut_off


@pytest.mark.parametrize("server", ["ollama", "other"])
def test_only_ollama_gets_the_limit_under_its_old_name(remote, stand_in, server):
    control(stand_in.url, "stats/reset?record", {})
    create_scorer(**remote | {"model": f"openai:{server}"}, panel_size=1).invoke(REQUEST)
    _probe, *sent = control(stand_in.url, "requests")
    assert {"max_tokens" in body for body in sent} == {server == "ollama"}


def test_a_prompt_that_ollama_has_cut_stops_the_run_and_is_asked_again(remote, stand_in):
    async def cut(call):
        return reply(agreeing(call), 4_095, system_fingerprint="fp_ollama") if PANEL in call.text else None

    stand_in.intercept = cut
    with pytest.raises(CaredioError, match="OLLAMA_CONTEXT_LENGTH"):
        create_scorer(**remote, panel_size=1).invoke(REQUEST)
    stand_in.reset()
    create_scorer(**remote, panel_size=1).invoke(REQUEST)
    assert stand_in.stats()["kinds"]["panel"]["calls"] == 1


def test_ollama_may_cut_a_prompt_to_half_of_its_context(remote):
    long = REQUEST | {"pairs": [PAIR | {"answer": "We bring tea. " * 600}]}
    with pytest.raises(CaredioError, match=r"to 1,026 tokens.*OLLAMA_CONTEXT_LENGTH"):
        create_scorer(**remote | {"model": "openai:stand-in-ollama"}, panel_size=1).invoke(long)


def test_a_whole_prompt_that_is_as_long_as_a_cut_one_is_used(remote, stand_in):
    counts = []

    async def whole(call):
        if PANEL not in call.text:
            return None
        counts.append(2_048 if call.kind == "panel" else 2_060)
        return reply(agreeing(call), counts[-1], system_fingerprint="fp_ollama")

    stand_in.intercept = whole
    [pair] = create_scorer(**remote, panel_size=1).invoke(REQUEST)["scored"]
    assert [vote.probability for vote in pair.votes] == [0.95]
    assert counts == [2_048, 2_060]


def test_azures_embeddings_need_no_tokenizer(remote, stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    settings = Settings.read(base_url=stand_in.url.removesuffix("/v1"))
    assert providers.embedding_model("azure_openai:any", settings).check_embedding_ctx_length is False


def test_azures_v1_address_is_for_the_openai_provider(remote, stand_in):
    address = stand_in.url.replace("/v1", "/openai/v1/")
    with pytest.raises(CaredioError, match="Write openai:mine"):
        create_scorer(**remote | {"model": "azure_openai:mine", "base_url": address}).invoke(REQUEST)


@pytest.mark.parametrize(
    ("version", "name"), [("2024-06-01", "max_tokens"), ("2024-10-21", "max_completion_tokens")]
)
def test_azure_gets_its_endpoint_and_the_limit_that_its_version_takes(
    remote, stand_in, monkeypatch, version, name
):
    monkeypatch.setenv("OPENAI_API_VERSION", version)
    endpoint = stand_in.url.removesuffix("/v1")
    model = providers.chat_model("azure_openai:any", Settings.read(base_url=endpoint))
    assert isinstance(model, AzureChatOpenAI) and model.azure_endpoint == endpoint
    payload = model._get_request_payload("Hello", **providers.in_dialect(model, {"max_tokens": 7}))
    assert [key for key, value in json.loads(json.dumps(payload)).items() if value == 7] == [name]


@pytest.mark.parametrize("refused", FALLBACKS)
@pytest.mark.parametrize(
    "more", [(), ("logprobs", "top_logprobs"), ("logprobs", "top_logprobs", "max_tokens")]
)
def test_what_earlier_releases_journalled_of_a_model_means_the_same(refused, more):
    support = Support.unpack(" ".join((*refused, *more)).encode())
    assert set(support.unsent) == {*refused, *more}
    assert (support.takes_a_limit, support.reasons_first) == (
        "max_tokens" not in refused,
        "max_tokens" in more,
    )
    assert Support.unpack(support.packed()) == support
