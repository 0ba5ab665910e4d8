"""Prices and caps, counted at the server."""

import pytest
from aiohttp import web

from caredio_graph import CaredioError, Settings, create_builder, create_scorer
from caredio_graph.models.prices import price_of

# A cap must have room for several calls, and one for a group of questions may take 13,000 tokens.
BUILD = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 16}
SCORE = {"culture": "Japan", "pairs": [{"question": "What do you bring?", "answer": "We bring the tea."}]}
SMALL = {"answer_words": 30, "rounds": 2, "concurrency": 32}


def tokens(stats):
    return stats["prompt_tokens"] + stats["reply_tokens"] + stats["embedding_tokens"]


def test_a_token_cap_holds_over_the_whole_run_and_wastes_no_call(remote, stand_in, tmp_path):
    whole = create_builder(**remote | {"workspace": tmp_path / "whole"}, **SMALL).invoke(BUILD)
    cap, calls, runs = tokens(stand_in.stats()) // 3, 0, []
    while not any(runs):
        stand_in.reset()
        try:
            runs.append(create_builder(**remote, **SMALL, max_tokens=cap).invoke(BUILD))
        except CaredioError as error:
            assert "--max-tokens" in str(error)
            assert tokens(stand_in.stats()) > 0.7 * cap
            runs.append(None)
        assert tokens(stand_in.stats()) <= cap
        calls += stand_in.stats()["calls"]
    assert len(runs) > 3
    assert (runs[-1]["dataset"], runs[-1]["reports"]) == (whole["dataset"], whole["reports"])
    assert calls == whole["usage"].calls


def test_a_cap_below_one_call_says_so(remote):
    with pytest.raises(CaredioError, match="raise the cap"):
        create_scorer(**remote, max_tokens=50).invoke(SCORE)


def test_a_cost_cap_holds(remote, stand_in):
    with pytest.raises(CaredioError, match=r"--max-cost 1\.5"):
        create_builder(**remote, **SMALL, max_cost=1.5, price="10/40").invoke(BUILD)
    stats = stand_in.stats()
    assert 1.1 < (10 * tokens(stats) + 30 * stats["reply_tokens"]) / 1e6 <= 1.5


def test_a_reasoning_model_is_capped_too(remote, stand_in):
    remote |= {"model": "openai:stand-in-thinking"}
    with pytest.raises(CaredioError, match="--max-tokens"):
        create_builder(**remote, **SMALL, max_tokens=60_000).invoke(BUILD)
    assert 42_000 < tokens(stand_in.stats()) <= 60_000


def test_a_model_that_takes_no_token_limit_cannot_be_capped(remote, stand_in):
    refusals = iter(range(4))

    async def refuse_every_option(_):
        error = {"error": {"message": "Unsupported parameter."}}
        return None if next(refusals, None) is None else web.json_response(error, status=400)

    stand_in.intercept = refuse_every_option
    with pytest.raises(CaredioError, match="takes no limit"):
        create_scorer(**remote, max_tokens=100_000).invoke(SCORE)
    assert stand_in.stats()["calls"] == 0


def test_a_cost_cap_needs_every_price_before_any_call(remote, stand_in):
    with pytest.raises(CaredioError, match="--price openai:stand-in-embeddings="):
        create_scorer(**remote, max_cost=1, price="openai:stand-in=1/2").invoke(SCORE)
    assert tokens(stand_in.stats()) == 0


def test_usage_has_the_cost_where_it_is_known(remote, stand_in, tmp_path):
    prices = ["2/8", "openai:stand-in-embeddings=0"]
    usage, stats = create_scorer(**remote, price=prices).invoke(SCORE)["usage"], stand_in.stats()
    assert usage.cost == pytest.approx((2 * stats["prompt_tokens"] + 8 * stats["reply_tokens"]) / 1e6)
    assert create_scorer(**remote | {"workspace": tmp_path / "other"}).invoke(SCORE)["usage"].cost is None


def test_whose_price_counts(clean_environment):
    listed = "openai:gpt-4o-mini"
    list_price = price_of(listed, Settings.read())
    assert 0 < list_price.prompt < list_price.reply < 10
    assert price_of(listed, Settings.read(model=listed, price="70/80")) == (70, 80)
    assert price_of(listed, Settings.read(model="openai:other", price="70/80")) == list_price
    assert price_of("openai:other", Settings.read(price="70")) == (70, 70)
    assert price_of("huggingface:any", Settings.read(price="70/80")) == (0, 0)


@pytest.mark.parametrize("price", ["cheap", "-1/2", "1/2/3", "openai:x=", "nan"])
def test_an_unreadable_price_is_refused(clean_environment, price):
    with pytest.raises(CaredioError, match=r"0\.15/0\.60"):
        Settings.read(price=price)
