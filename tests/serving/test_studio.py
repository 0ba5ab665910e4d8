"""The graphs of langgraph.json, under the real development server."""

import json
import re
import time
from pathlib import Path

import pytest
from aiohttp import web
from langgraph.pregel.remote import RemoteGraph

GRAPHS = json.loads((Path(__file__).parents[2] / "langgraph.json").read_text())["graphs"]
DINNER = {"culture": "Japan", "question": "Who pays at dinner?"}
PAIR = {"question": "Breakfast?", "answer": "Rice."}


def assistant(client, graph):
    return client.assistants.search(graph_id=graph)[0]["assistant_id"]


def new_thread(client):
    return client.threads.create()["thread_id"]


@pytest.mark.parametrize("graph", GRAPHS)
def test_inputs_and_choices_are_described_and_name_no_endpoint_or_path(client, graph):
    schemas = client.assistants.get_schemas(assistant(client, graph))
    fields = schemas["input_schema"]["properties"] | (schemas["context_schema"] or {}).get("properties", {})
    assert all(field["description"] for field in fields.values())
    required = schemas["input_schema"]["required"]
    assert all("default" in field for name, field in fields.items() if name not in required)
    assert ("rounds" in fields) == (graph not in ("chat", "review"))
    assert not {"model", "base_url", "workspace", "profiles", "server", "max_cost"} & set(fields)


@pytest.mark.parametrize(("graph", "parent"), [("build", "optimize"), ("worker", "work")])
def test_the_loop_is_visible_as_a_subgraph(client, graph, parent):
    nodes = client.assistants.get_graph(assistant(client, graph), xray=True)["nodes"]
    steps = {"generate", "panel_vote", "classify_divergence", "select", "refine_question"}
    assert {f"{parent}:{step}" for step in steps} <= {node["id"] for node in nodes}


def test_the_quickstarts_run_streams_each_step(client):
    request = {"culture": "Japan", "question": "What do you say before a meal?"}
    choices = {"rounds": 1, "candidates": 2}
    events = list(
        client.runs.stream(
            None, "optimize", input=request, context=choices, stream_mode=["custom", "updates"]
        )
    )
    steps = [name for event in events if event.event == "updates" for name in event.data]
    assert steps == ["prepare", "generate", "classify_divergence", "panel_vote", "select", "finish"]
    assert [event.data["done"] for event in events if event.event == "custom"][:2] == [0, 1]


def test_each_update_has_what_its_node_made(client):
    request = {"culture": "Poland", "question": "Who looks after an old parent?"}
    events = client.runs.stream(None, "optimize", input=request, context={"rounds": 2}, stream_mode="updates")
    updates = [step for event in events if event.event == "updates" for step in event.data.items()]
    first = dict(reversed(updates))
    claims, placed, polled = (
        first[node]["current"]["candidates"] for node in ("generate", "classify_divergence", "panel_vote")
    )
    assert claims and all(claim["answer"] and not claim["shares"] for claim in claims)
    assert all("Poland" in claim["shares"] and not claim["votes"] for claim in placed)
    assert any(claim["votes"] for claim in polled)
    assert first["select"]["rounds"][0]["winner"] is not None
    assert first["refine_question"]["current"]["question"] != request["question"]
    assert first["refine_question"]["current"]["candidates"]
    assert first["finish"]["sample"]["answer"]


@pytest.mark.parametrize(
    ("graph", "request_"),
    [
        ("build", {"cultures": ["South Korea:ko"], "samples": 4}),
        ("build", {"cultures": ["France:fr"], "samples": 1, "brief": "You answer for a tea shop."}),
        ("optimize", {"culture": "Turkey:tr", "question": DINNER["question"], "save": True}),
        ("optimize", {**DINNER, "approved": "The host pays."}),
        ("score", {"pairs": [PAIR | {"culture": "Greece", "language": "el"}]}),
    ],
)
def test_no_path_blocks_the_event_loop(client, graph, request_):
    """The development server fails a run that reads a file or waits for a lock on its loop."""
    result = client.runs.wait(None, graph, input=request_, context={"classifier": "both", "rounds": 2})
    assert result["usage"]["calls"] > 0


def test_a_build_streams_its_progress_and_is_then_reviewed_and_used(client):
    request = {"cultures": ["Deutschland"], "samples": 1}
    events = list(client.runs.stream(None, "build", input=request, stream_mode=["custom", "values"]))
    assert [event.data for event in events if event.event == "error"] == []
    assert {"stage": "optimising", "done": 3, "total": 3} in [event.data for event in events]
    [sample] = events[-1].data["dataset"]

    thread = new_thread(client)
    [asked] = client.runs.wait(thread, "review", input={"culture": "Germany"})["__interrupt__"]
    assert asked["value"]["answer"] == sample["answer"]
    edit = {"verdict": "edit", "answer": f"{sample['answer']} So my aunt says."}
    [reviewed] = client.runs.wait(thread, "review", command={"resume": edit})["reviewed"]
    assert reviewed["answer"] == edit["answer"]

    request = {"messages": [{"role": "user", "content": edit["answer"]}], "culture": "Germany"}
    reply = client.runs.wait(None, "chat", input=request)
    assert [each["id"] for each in reply["exemplars"]] == [reviewed["id"]]
    assert reply["messages"][-1]["type"] == "ai"


def test_runs_on_a_thread_take_their_own_input_and_context(client):
    thread = new_thread(client)
    first = client.runs.wait(
        thread, "optimize", input={**DINNER, "contrasts": ["Peru"]}, context={"rounds": 1}
    )
    second = client.runs.wait(thread, "optimize", input=DINNER, context={"rounds": 2})
    assert [len(result["rounds"]) for result in (first, second)] == [1, 2]
    assert ["Peru" in result["rounds"][0]["candidates"][0]["shares"] for result in (first, second)] == [
        True,
        False,
    ]
    again = client.runs.wait(thread, "optimize", input=DINNER, context={"rounds": 2})
    assert second["usage"]["calls"] > again["usage"]["calls"] == 0


def test_a_run_pauses_resumes_and_forks_from_an_edited_state(client):
    thread, choices = new_thread(client), {"rounds": 1}
    client.runs.wait(thread, "optimize", input=DINNER, context=choices, interrupt_before=["generate"])
    paused = client.threads.get_state(thread)
    assert paused["next"] == ["generate"]
    resumed = client.runs.wait(thread, "optimize", input=None, context=choices)
    edit = {"question": "Who cooks at home?"}
    edited = client.threads.update_state(thread, edit, checkpoint=paused["checkpoint"])
    forked = client.runs.wait(
        thread, "optimize", input=None, context=choices, checkpoint=edited["checkpoint"]
    )
    assert [[each["question"] for each in run["rounds"]] for run in (resumed, forked)] == [
        [DINNER["question"]],
        ["Who cooks at home?"],
    ]


def test_refinement_keeps_to_an_edited_question(client, hold):
    thread, choices, gate = new_thread(client), {"rounds": 2}, hold("refine")
    gate.release.set()
    client.runs.wait(thread, "optimize", input=DINNER, context=choices, interrupt_before=["generate"])
    client.threads.update_state(thread, {"question": "Who washes up?"})
    result = client.runs.wait(thread, "optimize", input=None, context=choices)
    [refining] = gate.calls
    assert DINNER["question"] not in refining.text
    assert result["sample"]["starting_question"] == "Who washes up?"


@pytest.mark.parametrize("rounds_before", [0, 1])
def test_after_an_edit_of_the_culture_only_its_claims_count(client, rounds_before):
    thread, choices = new_thread(client), {"rounds": 2}
    for request in (DINNER, *[None] * rounds_before):
        client.runs.wait(thread, "optimize", input=request, context=choices, interrupt_before=["generate"])
    client.threads.update_state(thread, {"culture": "Brazil"})
    result = client.runs.wait(thread, "optimize", input=None, context=choices)
    claims = [claim for each in result["rounds"] for claim in each["candidates"]]
    assert {next(iter(claim["shares"])) for claim in claims} == {result["sample"]["culture"]} == {"Brazil"}


def test_a_cancelled_build_stops_and_can_be_run_again(client, stand_in, hold):
    thread, request, gate = new_thread(client), {"cultures": ["Peru"], "samples": 1}, hold("claims")
    run = client.runs.create(thread, "build", input=request)["run_id"]
    assert gate.reached.wait(60)
    client.runs.cancel(thread, run, wait=True)
    gate.release.set()
    assert client.runs.get(thread, run)["status"] == "interrupted"
    time.sleep(0.3)
    assert "panel" not in stand_in.stats()["kinds"]
    assert len(client.runs.wait(thread, "build", input=request)["dataset"]) == 1
    assert "panel" in stand_in.stats()["kinds"]


def test_runs_at_once_keep_their_own_settings(client, hold):
    gate, runs = hold("claims"), {}
    for count in (1, 3):
        thread, request = new_thread(client), {"culture": "Kenya", "question": f"Who eats at {count}?"}
        run = client.runs.create(
            thread, "optimize", input=request, context={"candidates": count, "rounds": 1}
        )
        runs[count] = thread, run["run_id"]
    for _ in range(600):
        if len(gate.calls) == 2:
            break
        time.sleep(0.1)
    assert len(gate.calls) == 2
    gate.release.set()
    assert [len(client.runs.join(*run)["rounds"][0]["candidates"]) for run in runs.values()] == [1, 3]


def test_a_served_graph_works_as_a_remote_graph(servers, remote):
    scorer = RemoteGraph("score", url=servers.studio.url)
    assert -1 <= scorer.invoke({"culture": "Japan", "pairs": [PAIR]})["scored"][0]["scores"]["total"] <= 1
    progress = scorer.stream({"culture": "Japan", "pairs": [PAIR]}, stream_mode="custom")
    assert list(progress)[-1] == {"stage": "scoring", "done": 1, "total": 1}


def test_curate_is_served(client):
    request = {"prompts": ["How are guests welcomed at a wedding?"], "min_per_domain": 1, "responses": 1}
    assert client.runs.wait(None, "curate", input=request)["report"]["total"]["given"] == 1


def test_a_models_failure_reaches_the_caller_with_its_fix(client, stand_in):
    async def refuse(_):
        return web.json_response({"error": {"message": "Wrong key"}}, status=401)

    stand_in.intercept = refuse
    with pytest.raises(Exception, match="Check the API key"):
        client.runs.wait(None, "optimize", input={"culture": "Chile", "question": "Who sings?"})


@pytest.mark.parametrize(
    ("graph", "request_", "choices", "limit"),
    [
        ("build", {"cultures": ["Japan", "Peru"], "samples": 101}, None, "SAMPLES"),
        ("score", {"culture": "Japan", "pairs": [PAIR] * 1_001}, None, "ROWS"),
        ("optimize", DINNER, {"rounds": 5}, "ROUNDS"),
    ],
)
def test_a_request_past_a_limit_is_refused_before_any_call(client, stand_in, graph, request_, choices, limit):
    with pytest.raises(Exception, match=f"CAREDIO_LIMIT_{limit}"):
        client.runs.wait(None, graph, input=request_, context=choices)
    assert stand_in.stats()["calls"] == 0


def test_an_edited_state_is_held_to_the_limits(client, stand_in):
    thread, request = new_thread(client), {"cultures": ["Ghana"], "samples": 1}
    client.runs.wait(thread, "build", input=request, interrupt_before=["write_questions"])
    paused = client.threads.get_state(thread)
    plan, [progress] = paused["values"]["plan"], paused["values"]["progress"]
    stand_in.reset()
    for edit, refusal in [
        ({"plan": plan | {"pool": 10_000}}, "CAREDIO_LIMIT_QUESTIONS"),
        ({"usage": {"input_tokens": -(10**9)}}, "negative usage"),
        ({"progress": [progress | {"name": "../elsewhere"}]}, "not a plain file's"),
    ]:
        edited = client.threads.update_state(thread, edit, checkpoint=paused["checkpoint"])
        with pytest.raises(Exception, match=refusal):
            client.runs.wait(thread, "build", input=None, checkpoint=edited["checkpoint"])
    assert stand_in.stats()["calls"] == 0


@pytest.mark.parametrize("where", ["input", "context", "configurable"])
def test_no_request_sets_what_is_the_operators(client, stand_in, tmp_path, where):
    theirs = {
        "model": "openai:another",
        "base_url": f"{stand_in.url}/not-here",
        "api_key": "theirs",
        "workspace": str(tmp_path / "theirs"),
        "max_tokens": 1,
        "limits": {"rows": 0},
    }
    request = {"culture": "Japan", "pairs": [{"question": f"Lunch, by {where}?", "answer": "Noodles."}]}
    how = {
        "input": {"input": request | theirs},
        "context": {"input": request, "context": theirs},
        "configurable": {"input": request, "config": {"configurable": theirs}},
    }
    thread = new_thread(client)
    [scored] = client.runs.wait(thread, "score", **how[where])["scored"]
    assert {vote["judge"] for vote in scored["votes"]} == {"openai:stand-in"}
    assert stand_in.stats()["calls"] > 0
    assert not (tmp_path / "theirs").exists()
    history = json.dumps([client.threads.get_history(thread), client.runs.list(thread)])
    assert "the-operators-key" not in history


def test_the_manuals_quickstart_runs(servers, remote, capsys):
    manual = (Path(__file__).parents[2] / "docs/serving.md").read_text("utf-8")
    [example] = re.findall(r"```py\n(.*?)```", manual, re.DOTALL)
    exec(example.replace("http://127.0.0.1:2024", servers.studio.url), {})
    shown = capsys.readouterr().out
    assert "custom {'stage': 'rounds'" in shown
    assert "updates {'finish'" in shown
