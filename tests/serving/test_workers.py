"""`caredio build --server`, against `langgraph dev` and a Chroma server."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web
from langgraph_sdk.client import RunsClient
from typer.testing import CliRunner

from caredio_graph import CaredioError, CultureStore, Prompt, Settings, create_builder
from caredio_graph.cli.commands import app
from caredio_graph.optimize.state import GROUP
from caredio_graph.records import InputError, ModelError


@pytest.fixture
def joined(servers, remote):
    """A factory's keywords for a client of the server."""
    places = {"server": servers.own.url, "chroma_url": servers.chroma.url}
    return remote | places | {"server_token": servers.tokens["ana"], "rounds": 1}


def unfinished(client):
    threads = [thread["thread_id"] for thread in client.threads.search(limit=1_000)]
    runs = [run for thread in threads for run in client.runs.list(thread)]
    return [(run["thread_id"], run["run_id"]) for run in runs if run["status"] in ("pending", "running")]


def test_workers_give_the_dataset_of_one_process_and_a_rerun_pays_nothing(
    servers, joined, remote, stand_in, client_of, tmp_path
):
    request, choices = {"cultures": ["Mexico"], "samples": 9}, {"rounds": 3, "seed": 7}
    threads = client_of("ana").threads.count()
    served = create_builder(**joined).invoke(request, context=choices)
    assert served["usage"].calls == stand_in.stats()["calls"]
    assert client_of("ana").threads.count() == threads

    stand_in.reset()
    finished = servers.own.log.read_text().count("Background run succeeded")
    again = create_builder(**joined).invoke(request, context=choices)
    assert (again["dataset"], again["usage"].calls, stand_in.stats()["calls"]) == (served["dataset"], 0, 0)
    assert servers.own.log.read_text().count("Background run succeeded") <= finished + 2 < 2 * finished

    alone = create_builder(**remote | {"workspace": tmp_path / "alone"}).invoke(request, context=choices)
    assert (alone["dataset"], alone["reports"]) == (served["dataset"], served["reports"])
    assert len(served["dataset"]) == 9
    assert served["reports"][0].questions > 2 * GROUP

    elsewhere = remote | {"workspace": tmp_path / "elsewhere", "chroma_url": servers.chroma.url}
    del elsewhere["model"]
    assert {s.id for s in CultureStore(**elsewhere).records("Mexico")} == {s.id for s in served["dataset"]}
    written = b"".join(path.read_bytes() for path in joined["workspace"].rglob("*") if path.is_file())
    assert joined["server_token"].encode() not in written + servers.own.log.read_bytes()


def test_jobs_that_die_or_vanish_are_submitted_again(joined, remote, hold, client_of, tmp_path):
    request, gate, ana = {"cultures": ["Egypt"], "samples": 4}, hold("claims"), client_of("ana")
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(create_builder(**joined).invoke, request)
        assert gate.reached.wait(60)
        first, *others = unfinished(ana)
        for run in (first, *others):
            ana.runs.cancel(*run)
        ana.threads.delete(first[0])
        gate.release.set()
        dataset = building.result(60)["dataset"]
    alone = create_builder(**remote | {"workspace": tmp_path / "alone", "rounds": 1}).invoke(request)
    assert dataset == alone["dataset"] != []


async def test_a_stopped_build_cancels_its_jobs(joined, hold, client_of):
    gate, ana = hold("claims"), client_of("ana")
    building = asyncio.create_task(create_builder(**joined).ainvoke({"cultures": ["Spain"], "samples": 1}))
    assert await asyncio.to_thread(gate.reached.wait, 60)
    assert unfinished(ana)
    building.cancel()
    with pytest.raises(asyncio.CancelledError):
        await building
    for _ in range(200):
        if not unfinished(ana):
            break
        await asyncio.sleep(0.1)
    assert unfinished(ana) == []


async def test_after_a_kill_the_same_build_joins_the_jobs_that_went_on(joined, hold, client_of, monkeypatch):
    request, gate, join, awaited = {"cultures": ["Nepal"], "samples": 1}, hold("claims"), RunsClient.join, []

    async def recording(self, *run):
        awaited.append(run)
        return await join(self, *run)

    async def too_late(*_):
        """A killed process cancels nothing."""

    monkeypatch.setattr(RunsClient, "cancel", too_late)
    building = asyncio.create_task(create_builder(**joined).ainvoke(request))
    assert await asyncio.to_thread(gate.reached.wait, 60)
    building.cancel()
    await asyncio.wait([building])
    orphans = unfinished(client_of("ana"))
    gate.release.set()
    monkeypatch.setattr(RunsClient, "join", recording)
    assert (await create_builder(**joined).ainvoke(request))["dataset"]
    assert set(awaited) >= set(orphans) != set()


def test_a_job_that_overruns_stops_the_build_once_the_retries_are_used(joined, hold):
    hold("claims")
    with pytest.raises(CaredioError, match="finished no job within 1 seconds"):
        create_builder(**joined, server_timeout=1, retries=0).invoke({"cultures": ["Italy"], "samples": 1})


def test_a_workers_model_failure_stops_the_build_with_its_fix(joined, stand_in):
    async def refuse(call):
        return web.json_response({"error": {"message": "No"}}, status=401) if call.kind == "claims" else None

    stand_in.intercept = refuse
    with pytest.raises(ModelError, match=r"A worker says: .* Check the API key"):
        create_builder(**joined).invoke({"cultures": ["Chile"], "samples": 1})


def test_each_difference_is_named_before_any_chat_call(joined, stand_in):
    own = {
        "model": "openai:another",
        "embeddings": "openai:other-embeddings",
        "panel_size": 5,
        "chroma_url": None,
        "prompts": {"panel": Prompt("Vote as {persona}.", "{items}")},
    }
    with pytest.raises(InputError) as refusal:
        create_builder(**joined | own).invoke({"cultures": ["Japan"]})
    named = ['model ("openai:another" here, "openai:stand-in" on the server)', "panel_size (5 here, 15 on"]
    for difference in [*named, "embedding model's vectors", "Chroma", "the prompt 'panel'"]:
        assert difference in str(refusal.value)
    assert "'answer'" not in str(refusal.value)
    assert "127.0.0.1" not in str(refusal.value)
    assert stand_in.stats()["calls"] == 0


@pytest.mark.parametrize(
    ("options", "token", "advice"),
    [
        (["--max-tokens", "100000"], None, "cannot be kept with --server"),
        (["--max-cost", "1", "--price", "1"], None, "cannot be kept with --server"),
        ([], "a-wrong-token-0123456789", "Set CAREDIO_SERVER_TOKEN"),
        ([], "a-wrong-token\n0123456789", "give the token alone"),
        (["--server", "NOBODY"], None, "cannot be reached"),
    ],
)
def test_the_command_says_what_to_mend(joined, stand_in, options, token, advice):
    variables = {f"CAREDIO_{name.upper()}": str(value) for name, value in joined.items() if name != "server"}
    variables["CAREDIO_SERVER_TOKEN"] = token or joined["server_token"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = [word.replace("NOBODY", f"http://127.0.0.1:{deaf.getsockname()[1]}") for word in options]
        command = ["build", "Japan", "--server", joined["server"], *options]
        result = CliRunner().invoke(app, command, env=variables)
    assert (result.exit_code, stand_in.stats()["calls"]) == (1, 0)
    assert advice in result.stderr
    assert "0123456789" not in result.output


def test_the_server_and_its_token_are_no_part_of_the_recipe(clean_environment):
    settings = Settings.read(server="http://127.0.0.1:2024", server_token="a-secret", server_timeout=5)
    assert settings.recipe() == Settings.read().recipe()
    assert not [name for name in settings.recipe() if "server" in name]
    assert "a-secret" not in repr(settings) + json.dumps(settings.model_dump(mode="json"))
