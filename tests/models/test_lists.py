"""Many items in one call, and the schema that goes with it."""

import json

import pytest
from aiohttp import web
from langchain_core.messages import AIMessage

from caredio_graph import CaredioError, create_optimizer
from caredio_graph.judges.share_prompts import SPLIT
from caredio_graph.models.lists import Entry, Form
from caredio_graph.models.shapes import Text
from caredio_graph.models.spending import metered, noting_filtered
from caredio_graph.records import Usage
from caredio_graph.runtime import Resources
from tools.endurance import control

DRINKS = ["tea", "coffee", "water"]
DINNER = {"culture": "Japan", "question": "Who pays at dinner?"}


class Claims(Entry):
    claims: list[Text]


def echo(call):
    return [{"id": item["id"], "claims": [item["answer"]]} for item in call.items]


def replying(spoil, stop="stop"):
    """A script that echoes each item, with its entries spoilt in calls that hold the coffee."""

    def reply(_, call):
        struck = "coffee" in call.text
        entries = spoil(echo(call)) if struck else echo(call)
        text = entries if isinstance(entries, str) else json.dumps({"items": entries})
        return AIMessage(text, response_metadata={"finish_reason": stop if struck else "stop"})

    return reply


def coffee_as(*changes):
    return lambda entries: [e | c for e in entries for c in (changes if e["claims"] == ["coffee"] else [{}])]


async def ask(model, settings, drinks=DRINKS, at_once=8):
    """Each drink's echo, and the usage."""
    resources = Resources(model, None, None, None, settings)
    with metered(resources.settings, Usage()) as usage:
        entries = await Form(SPLIT, Claims, at_once).ask(
            resources.writer,
            {},
            [{"question": "What do you drink?", "answer": drink} for drink in drinks],
            tokens=lambda _: 100,
            fits=lambda _, entry: len(entry.claims) == 1,
        )
    return [entry and entry.claims[0] for entry in entries], usage


def asked(model):
    return [[item["answer"] for item in call.items] for call in model.asked("split")]


SPOILT = {
    "missing": coffee_as(),
    "duplicate": coffee_as({}, {"claims": ["cocoa"]}),
    "foreign": coffee_as({"id": 9}),
    "ill-formed": coffee_as({"claims": "coffee"}),
    "ill-fitting": coffee_as({"claims": ["coffee", "cocoa"]}),
}


async def test_entries_go_by_their_ids_in_calls_of_even_size(scripted, offline):
    model = scripted(
        split=replying(lambda entries: [*entries[::-1], {"id": 9, "claims": ["cocoa"]}, "Done."])
    )
    drinks = [*DRINKS, "milk", "juice"]
    found, usage = await ask(model, offline, drinks, at_once=4)
    assert (found, usage.unparsed) == (drinks, 0)
    assert sorted(map(len, asked(model))) == [2, 3]


async def test_no_items_cost_no_call(scripted, offline):
    assert await ask(scripted(), offline, []) == ([], Usage())


@pytest.mark.parametrize("fault", SPOILT)
async def test_an_item_without_its_entry_is_asked_about_again_alone(scripted, offline, fault):
    model = scripted(split=[replying(SPOILT[fault]), replying(list)])
    found, usage = await ask(model, offline)
    assert (found, asked(model)) == (DRINKS, [DRINKS, ["coffee"]])
    assert (usage.unparsed, usage.abstentions) == (1, 0)


@pytest.mark.parametrize("fault", SPOILT)
async def test_it_is_then_an_abstention_also_when_replayed(scripted, offline, fault):
    model = scripted(split=replying(SPOILT[fault]))
    for _ in range(2):
        found, usage = await ask(model, offline)
        assert (found, asked(model)) == (["tea", None, "water"], [DRINKS, ["coffee"]])
        assert (usage.unparsed, usage.abstentions) == (2, 1)
    assert (usage.calls, usage.replayed) == (0, 2)


async def test_nothing_is_taken_from_a_list_that_was_cut_off(scripted, offline):
    model = scripted(split=replying(lambda entries: json.dumps({"items": entries})[:-6], "length"))
    found, usage = await ask(model, offline)
    assert (found, usage.unparsed, usage.abstentions) == (["tea", None, "water"], 2, 1)
    assert sorted(asked(model)[1:]) == sorted([drink] for drink in DRINKS)


@pytest.mark.parametrize(("drinks", "calls"), [(DRINKS, 4), (["coffee"], 1)])
async def test_a_filter_on_one_item_costs_the_others_nothing(scripted, offline, drinks, calls):
    model, noted = scripted(split=replying(list, "content_filter")), []
    with noting_filtered(lambda: noted.append(True)):
        found, usage = await ask(model, offline, drinks)
    assert found == [None if drink == "coffee" else drink for drink in drinks]
    assert (len(asked(model)), len(noted), usage.abstentions, usage.unparsed) == (calls, 1, 1, 0)


def sent(stand_in):
    """The requests after the probe."""
    return control(stand_in.url, "requests")[1:]


async def test_a_reply_that_a_server_cuts_off_is_counted_and_gets_more_room(remote, stand_in):
    control(stand_in.url, "stats/reset?record", {})
    resources = Resources(remote["model"], None, None, None, remote)
    with metered(resources.settings, Usage()) as usage:
        item = {"question": "What do you drink?", "answer": "We drink the tea that they like."}
        await Form(SPLIT, Claims).ask(resources.writer, {}, [item], tokens=lambda _: -35)
    first, second = sent(stand_in)
    assert first["response_format"] == second["response_format"]
    assert (first["max_completion_tokens"], second["max_completion_tokens"]) == (5, 10)
    assert (usage.unparsed, usage.output_tokens) == (2, stand_in.stats()["reply_tokens"])


def test_every_request_of_the_loop_has_a_strict_schema(remote, stand_in):
    control(stand_in.url, "stats/reset?record", {})
    assert create_optimizer(**remote).invoke(DINNER)["sample"]
    forms = [body["response_format"] for body in sent(stand_in)]
    assert {(form["type"], form["json_schema"]["strict"]) for form in forms} == {("json_schema", True)}
    for schema in (form["json_schema"]["schema"] for form in forms):
        for part in (schema, *schema["$defs"].values()):
            assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


def test_a_chatty_model_without_schemas_gives_a_clean_sample(remote):
    result = create_optimizer(**remote | {"model": "openai:no-schemas-chatty"}).invoke(DINNER)
    assert result["sample"] and "Certainly" not in str(result)
    assert result["usage"].unparsed == 0


def test_a_refused_schema_is_sent_once_and_the_others_still_are(remote, stand_in, tmp_path):
    expected, calls = create_optimizer(**remote | {"workspace": tmp_path / "other"}).invoke(DINNER), []

    async def refuse_one(call):
        calls.append((call.kind, bool(call.schema)))
        error = {"message": "This schema is too deep."}
        return web.json_response({"error": error}, status=400) if calls[-1] == ("shares", True) else None

    stand_in.intercept = refuse_one
    assert create_optimizer(**remote).invoke(DINNER)["sample"] == expected["sample"]
    assert calls.count(("shares", True)) == 1 < calls.count(("shares", False))
    assert {kind for kind, shaped in calls if not shaped} == {"unknown", "shares"}


def test_a_400_for_another_reason_is_an_error_and_gives_up_no_schema(remote, stand_in):
    graph = create_optimizer(**remote, rounds=1)
    control(stand_in.url, "faults", {"kinds": ["too-long"], "holding": "Who pays"})
    with pytest.raises(CaredioError, match="Shorten"):
        graph.invoke(DINNER)
    control(stand_in.url, "stats/reset?record", {})
    assert graph.invoke(DINNER)["sample"]
    assert all("response_format" in body for body in control(stand_in.url, "requests"))
