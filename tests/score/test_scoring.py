import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from caredio_graph import CaredioError, Prompt, create_scorer
from caredio_graph.models.prompts import DEFAULTS
from tools.stand_in import truth

PAIRS = [
    {"question": "What do you usually bring?", "answer": f"We bring the gift that is number {n}."}
    for n in range(4)
]
REQUEST = {"culture": "Japan", "contrasts": ["China"], "pairs": PAIRS}


def by_number(*values):
    return lambda call: values[int(call["answer"][-2])]


def test_pairs_keep_their_order_across_cultures(remote):
    cultures = ["Japan", "Mexico", "日本", "US"]
    pairs = [pair | {"culture": culture} for pair, culture in zip(PAIRS, cultures, strict=True)]
    scored = create_scorer(**remote).invoke({"pairs": pairs})["scored"]
    assert [pair.answer for pair in scored] == [pair["answer"] for pair in PAIRS]
    assert [pair.culture for pair in scored] == ["Japan", "Mexico", "Japan", "United States"]
    assert all(pair.scores.total is not None for pair in scored)


def test_top_gives_the_best_first_and_puts_an_untypical_pair_last(scripted, offline):
    model = scripted(vote=by_number(0.6, 0.45, 0.9, 0.7), origin=by_number(0.6, 0.99, 0.6, 0.6))
    graph = create_scorer(model, **offline)
    for top, order in ((2, [2, 3]), (10, [2, 3, 0, 1])):
        scored = graph.invoke(REQUEST | {"top": top})["scored"]
        assert [pair.answer for pair in scored] == [PAIRS[row]["answer"] for row in order]


def test_a_users_own_fields_pass_through(scripted, offline):
    own = {"id": 7, "topic": "gifts", "source": {"page": 3}, "checked": None}
    scored = create_scorer(scripted(), **offline).invoke(REQUEST | {"pairs": [PAIRS[0] | own, PAIRS[1]]})[
        "scored"
    ]
    first, second = (json.loads(pair.model_dump_json()) for pair in scored)
    assert {name: first[name] for name in own} == own
    assert second["id"]
    assert "source" not in second


def test_scored_pairs_can_be_scored_again(scripted, offline):
    graph = create_scorer(scripted(), **offline)
    once = graph.invoke(REQUEST)["scored"]
    assert graph.invoke({"pairs": [pair.model_dump(mode="json") for pair in once]})["scored"] == once


def test_a_pairs_own_contrasts_count_unless_the_request_names_some(scripted, offline):
    graph = create_scorer(scripted(), **offline)
    pairs = [PAIRS[0] | {"culture": "Japan", "contrasts": ["Mexico"]}]
    assert list(graph.invoke({"pairs": pairs})["scored"][0].origin) == ["Japan", "Mexico"]
    assert list(graph.invoke({"pairs": pairs, "contrasts": ["India"]})["scored"][0].origin) == [
        "Japan",
        "India",
    ]


@pytest.mark.parametrize("model", ["openai:stand-in", "openai:stand-in-no-logprobs"])
def test_scores_follow_the_truth(remote, model):
    answers = [f"We bring the gift that is number {number}." for number in range(200)]
    answers.sort(key=lambda answer: truth(answer, "Japan").typicality)
    pairs = [PAIRS[0] | {"answer": answer} for answer in answers[:5] + answers[-5:]]
    scored = create_scorer(**remote | {"model": model}).invoke(REQUEST | {"pairs": pairs})["scored"]
    deltas = [pair.scores.representativeness for pair in scored]
    assert sum(deltas[:5]) < 0 < sum(deltas[5:])


def test_new_weights_are_answered_from_the_journal(remote, stand_in):
    before = create_scorer(**remote).invoke(REQUEST)["scored"]
    stand_in.reset()
    after = create_scorer(**remote, weights=(1, 0, 0)).invoke(REQUEST)
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == after["usage"].calls == 0
    assert after["usage"].replayed > 0
    assert [p.scores.total for p in after["scored"]] == [p.scores.representativeness for p in before]


def test_a_changed_prompt_misses_the_journal_and_the_others_still_hit(remote, stand_in):
    create_scorer(**remote).invoke(REQUEST)
    stand_in.reset()
    vote = DEFAULTS["vote"]
    prompts = {"vote": Prompt(vote.system, vote.user.replace("{answer}", "{answer} (in their words)"))}
    create_scorer(**remote, prompts=prompts).invoke(REQUEST)
    assert list(stand_in.stats()["kinds"]) == ["vote"]


def test_a_changed_model_misses_the_journal(remote):
    create_scorer(**remote).invoke(REQUEST)
    usage = create_scorer(**remote | {"model": "openai:another"}).invoke(REQUEST)["usage"]
    assert usage.replayed == 0 < usage.calls


async def test_a_second_run_on_a_thread_inherits_nothing(scripted, offline):
    graph = create_scorer(scripted(), **offline, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    await graph.ainvoke(REQUEST | {"top": 1}, thread)
    scored = (await graph.ainvoke({"pairs": [pair | {"culture": "Mexico"} for pair in PAIRS[:2]]}, thread))[
        "scored"
    ]
    assert [pair.culture for pair in scored] == ["Mexico", "Mexico"]
    assert "China" not in scored[0].origin


def test_a_pair_without_a_culture_is_named(remote, stand_in):
    with pytest.raises(CaredioError, match="Pair 2 has no culture"):
        create_scorer(**remote).invoke({"pairs": [PAIRS[0] | {"culture": "Japan"}, PAIRS[1]]})
    assert stand_in.stats()["calls"] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pairs": []}, "pairs"),
        ({"top": 0}, "top"),
        ({"pairs": [{"question": "Why?", "answer": " "}]}, "answer"),
    ],
)
def test_bad_input_is_refused(remote, change, message):
    with pytest.raises(ValueError, match=message):
        create_scorer(**remote).invoke(REQUEST | change)
