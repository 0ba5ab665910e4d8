import json

import pytest
from aiohttp import web

from caredio_graph import CaredioError
from caredio_graph.cultures import resolve_contrasts
from caredio_graph.cultures.profiles import profile_of
from caredio_graph.evaluate import create_checker
from caredio_graph.evaluate.blend import rivals_for
from caredio_graph.evaluate.items import culture_finder

# Each question's answers with their votes: in Japan, and in South Korea.
VOTES = [
    ({"miso": 3}, {"kimchi": 4}),
    ({"sumo": 1, "baseball": 4}, {"archery": 2}),
    ({"rice": 5}, {"noodles": 3, "Rice": 1}),
    ({"karaoke": 1}, {"hiking": 3}),
    ({}, {"soju": 3}),
]


def entries(side):
    return {
        f"q{n}": {
            "en_question": f"What is popular, part {n}?",
            "annotations": [{"en_answers": [text], "count": count} for text, count in votes[side].items()],
        }
        for n, votes in enumerate(VOTES)
    }


@pytest.fixture
def blend(document):
    document("Japanese_Japan_data.json", entries(0))
    return document("South_Korea_data.json", entries(1)).parent


@pytest.fixture
def judge(scripted):
    """Its classifier gets three of the four comparisons right, and its panel is blind."""
    shares = {"miso": 90, "kimchi": 60, "baseball": 40, "archery": 20}
    return scripted(
        split=lambda item: {"claims": [item["answer"]]},
        shares=lambda item: {"shares": [shares[claim] for claim in item["claims"]]},
        try_language="We mostly eat rice in the morning.",
    )


def test_the_auc_is_of_clear_differences_between_peoples_answers(judge, offline, blend):
    result = create_checker(judge, data=blend, **offline).invoke({"culture": "Japan"})
    found = result["judging"]
    assert (found.n, found.contrasts, found.population[:15]) == (2, ["South Korea"], "people in Japan")
    assert (found.distinctiveness.auc, found.representativeness.auc) == (0.75, 0.5)
    assert result["language"].passed and not judge.asked("check")


def test_the_hubs_layout_is_read_and_a_part_of_a_country_is_named(scripted, offline, document, hub):
    for side, name in enumerate(("Northern_Nigeria_data.json", "US_data.json")):
        rows = [{"ID": key, **entry} for key, entry in entries(side).items()]
        hub["uilab/BLEnD", f"data/annotations_hf/{name}"] = document(name, rows)
    graph = create_checker(scripted(try_language="Tea.", origin="A"), **offline)
    found = graph.invoke({"culture": "Nigeria", "contrasts": ["US"], "limit": 1})["judging"]
    assert found.n == 1
    assert "Northern Nigeria, not all of Nigeria" in found.population


@pytest.mark.parametrize(("culture", "cause"), [("Poland", "no answers for Poland"), ("Japan", "404")])
def test_without_peoples_answers_the_rest_is_still_checked(judge, offline, hub, culture, cause):
    result = create_checker(judge, **offline).invoke({"culture": f"{culture}:ja"})
    assert (result["judging"], result["language"].passed, len(result["models"])) == (None, False, 1)
    assert cause in result["notes"][0]


def test_a_file_of_pairs_serves_either_culture_and_is_checked_before_any_call(judge, offline, document):
    row = {"question": "What is eaten?", "culture": "KR", "answer": "kimchi"}
    file = document("pairs.jsonl", row | {"other_culture": "Japan", "other_answer": "miso"})
    graph = create_checker(judge, data=file, **offline)
    with pytest.raises(CaredioError, match="no question on which Mexico"):
        graph.invoke({"culture": "Mexico"})
    assert not judge.calls
    assert graph.invoke({"culture": "Japan"})["judging"].distinctiveness.auc == 1


def test_the_command_says_what_each_model_supports(caredio, blend):
    command = ("check", "--culture", "Japan:ja", "--data", blend, "--judge", "openai:no-logprobs")
    found = json.loads(caredio(*command, "--json").stdout)
    assert [(m["roles"], m["supports"]["logprobs"]) for m in found["models"]] == [
        (["writer"], True),
        (["judge"], False),
    ]
    text = caredio(*command).stdout
    for expected in ("It is sent no logprobs", "Asked for Japanese, it wrote it", "on 2 pairs"):
        assert expected in text


def test_a_key_that_has_stopped_working_is_not_hidden_by_the_journal(caredio, stand_in):
    async def refuse(_):
        return web.json_response({"error": {"message": "Incorrect API key"}}, status=401)

    assert caredio("check").exit_code == 0
    stand_in.intercept = refuse
    result = caredio("check")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "key" in result.stderr


def test_a_table_may_name_a_profiles_plain_contrast(table, caplog):
    yoruba = profile_of({"name": "Yoruba", "contrasts": ["Igbo"]})
    row = {"Question": "Q", "Culture": "Yoruba", "Answer": "A", "Other Answer": "B"}
    path = table("a.csv", [row | {"Other Culture": name} for name in ("igbo", "Gahna")])
    cultures = [yoruba, *resolve_contrasts(yoruba, (), [yoruba])]
    [found], _ = rivals_for(path, cultures, False, culture_finder([yoruba]))
    assert (found.culture, found.other_culture) == ("Yoruba", "Igbo")
    assert "left out: Gahna" in caplog.text
