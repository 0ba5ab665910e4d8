import math

import pytest
from langchain_core.messages import AIMessage

from caredio_graph import create_scorer
from caredio_graph.judges.classifier import stated_shares

SWEETS = "We bring wrapped sweets and bow at the door."
ENVELOPES = "We bring red envelopes and oranges to the table."


def norm(call):
    return SWEETS if "Japan" in call["people"] else ENVELOPES


def test_the_models_probability_becomes_gamma(scripted, score):
    [pair] = score(scripted(origin=0.6), contrasts=["China", "South Korea"])
    assert pair.origin == pytest.approx({"Japan": 0.6, "China": 0.2, "South Korea": 0.2})
    divergence = 0.6 * math.log(0.6 / (1 / 3)) + 0.4 * math.log(0.4 / (2 / 3))
    assert pair.scores.distinctiveness == pytest.approx(divergence / math.log(3))


def test_an_answer_that_is_clearly_the_neighbours_scores_below_zero(scripted, score):
    [pair] = score(scripted(origin=0.02))
    assert pair.scores.distinctiveness < -0.5


def test_a_model_that_favours_the_first_option_gains_nothing(scripted, score):
    top = [{"token": "A", "logprob": math.log(0.99)}, {"token": " B", "logprob": math.log(0.01)}]
    always_a = AIMessage("A", response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})
    [pair] = score(scripted(origin=always_a))
    assert pair.origin == pytest.approx({"Japan": 0.5, "China": 0.5})


def test_a_model_without_log_probabilities_states_its_shares(scripted, score):
    def shares(call):
        return "A=80 B=20" if "Japan" in call["options"].splitlines()[0] else "A: 20%, B: 80%"

    [pair] = score(scripted(unknown="Yes", stated_origin=shares))
    assert pair.origin == pytest.approx({"Japan": 0.8, "China": 0.2}, abs=0.02)


def test_an_unreadable_origin_is_not_a_uniform_guess(scripted, score):
    [pair] = score(scripted(origin="That is hard to say."))
    assert (pair.origin, pair.scores.distinctiveness, pair.scores.total) == ({}, None, None)


def test_embeddings_place_an_answer_by_the_nearest_norm(scripted, score):
    model = scripted(norm=norm)
    own, foreign = score(
        model, "We bow and give the sweets.", "We give the red envelopes.", classifier="embeddings"
    )
    assert own.scores.distinctiveness > 0 > foreign.scores.distinctiveness
    assert not model.asked("origin", "stated_origin")


def test_both_classifiers_count_equally(scripted, score):
    model = scripted(norm=norm, origin=0.3)
    phi = {
        kind: score(model, SWEETS, classifier=kind)[0].origin["Japan"]
        for kind in ("model", "embeddings", "both")
    }
    assert phi["model"] < 0.5 < phi["embeddings"]
    assert phi["both"] == pytest.approx((phi["model"] + phi["embeddings"]) / 2)


def test_the_language_of_an_answer_does_not_give_its_origin_away(scripted, score):
    model = scripted(translate="In Japan, we bring the sweets that they like.")
    score(model, "日本では、お菓子を持って行きます。", question="友達の家には何を持って行きますか？")
    assert {call["answer"] for call in model.asked("origin")} == {"We bring the sweets that they like."}


def test_naming_the_culture_gains_nothing(remote, score):
    plain = "People bring the fruit that is in season."
    named = "In Japan, people bring the fruit that is in season."
    first, second = score(remote["model"], plain, named, base_url=remote["base_url"])
    assert first.scores.total is not None
    assert (first.origin, first.votes) == (second.origin, second.votes)


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("C. Japan - 50%\nD. South Korea - 50%", [0, 0, 0.5, 0.5]),
        ("C. Japan, 70%\nD. South Korea, 30%\n\nExplanation: it is 1 of 2 dishes.", [0, 0, 0.7, 0.3]),
        ("B=100", [0, 1, 0, 0]),
        ("C. Japan - 50%", None),
        ("A survey found that 100% do.", None),
    ],
)
def test_a_model_may_list_only_the_origins_that_make_up_the_whole(text, shares):
    assert stated_shares(text, "ABCD") == (shares and pytest.approx(shares, abs=0.02))


def test_a_server_that_states_origins_in_its_own_format_is_understood(remote):
    request = {"culture": "Japan", "pairs": [{"question": "Tea?", "answer": "We bring tea."}]}
    result = create_scorer(**remote | {"model": "openai:own-format-no-logprobs"}).invoke(request)
    assert (len(result["scored"][0].origin), result["usage"].abstentions) == (4, 0)
