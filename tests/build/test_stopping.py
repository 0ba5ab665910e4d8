"""Builds that are stopped, filtered, killed or short of disk."""

import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web
from typer.testing import CliRunner

from caredio_graph import CaredioError, create_reviewer, export_dataset
from caredio_graph.cli.commands import app
from caredio_graph.records import Sample
from caredio_graph.workspace import Workspace, records_in
from tools import endurance
from tools.endurance import control
from tools.stand_in import faults
from tools.stand_in.simulation import hashed

REQUEST = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 2}
# A group's samples are finished together. This has four groups of questions, and three of answers.
GROUPS = REQUEST | {"samples": 16, "pool": 32}


def stop_early(builder, stand_in, workspace, after, **settings):
    """The partial file of a build whose quota ends after so many requests, embeddings among them."""
    control(stand_in.url, "faults", {"kinds": ["quota"], "after": after})
    with pytest.raises(CaredioError, match="quota") as caught:
        builder(**settings).invoke(GROUPS)
    stand_in.reset()
    return workspace / str(caught.value).split()[-1]


def test_a_stopped_build_leaves_its_finished_samples_until_it_ends(builder, remote, stand_in, tmp_path):
    control(stand_in.url, "faults", {"kinds": ["quota"], "after": 10**6})
    whole = builder(workspace=tmp_path / "whole", concurrency=1).invoke(GROUPS)
    requests, workspace = control(stand_in.url, "faults")["requests"], remote["workspace"]

    partial = stop_early(builder, stand_in, workspace, requests - 4, concurrency=1)
    finished = list(records_in(partial, Sample))
    assert finished and not Workspace(workspace).datasets()
    assert len(export_dataset(partial, workspace=workspace).rows) == len(finished)

    assert stop_early(builder, stand_in, workspace, 0) == partial
    assert {sample.id for sample in finished} <= {sample.id for sample in records_in(partial, Sample)}
    assert builder().invoke(GROUPS)["dataset"] == whole["dataset"]
    assert not partial.exists()


def test_a_cap_leaves_finished_samples_too(builder, tmp_path):
    tokens = builder(workspace=tmp_path / "whole").invoke(GROUPS)["usage"].tokens
    with pytest.raises(
        CaredioError, match=r"--max-tokens.* finished so far: \d+ in datasets/jp-en-\w+.partial"
    ):
        builder(max_tokens=tokens - 1, concurrency=1).invoke(GROUPS)


def test_a_partial_file_follows_the_reviews(builder, remote, stand_in, monkeypatch):
    first, second, *_ = builder().invoke(REQUEST)["dataset"]
    verdicts = [
        {"id": first.id, "verdict": "reject"},
        {"id": second.id, "verdict": "edit", "answer": "We bow."},
    ]
    create_reviewer(**remote).invoke({"culture": "Japan", "verdicts": verdicts})

    async def stop(*_):
        raise CaredioError("Stopped.")

    monkeypatch.setattr("caredio_graph.build.nodes.choose", stop)
    with pytest.raises(CaredioError, match="finished so far"):
        builder().invoke(REQUEST)
    [partial] = remote["workspace"].glob("datasets/*.partial.jsonl")
    answers = {sample.answer for sample in records_in(partial, Sample)}
    assert "We bow." in answers and not answers & {first.answer, second.answer}


def test_filtered_requests_are_counted_for_their_culture_on_every_run(builder, stand_in):
    filtered = []

    async def one_in_three(call):
        for_india = call.items if call.kind == "answer" and "India" in call.text else []
        if any(hashed(item["claim"]) % 3 == 0 for item in for_india):
            filtered.extend(for_india * (len(for_india) == 1))  # those that shared a call are asked for alone
            return web.json_response({"error": {"code": "content_filter"}}, status=400)
        return None

    stand_in.intercept = one_in_three
    request = REQUEST | {"cultures": ["Japan", "India"], "samples": 6}
    for _ in range(2):
        assert [report.filtered for report in builder().invoke(request)["reports"]] == [0, len(filtered)]
    assert filtered


def test_a_build_continues_once_the_journal_has_room(builder, tmp_path, monkeypatch):
    whole, connect = builder(workspace=tmp_path / "whole").invoke(REQUEST), sqlite3.connect

    def nearly_full(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 12")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", nearly_full)
        with pytest.raises(CaredioError, match=r"disk is full.*has room"):
            builder().invoke(REQUEST)
    resumed = builder().invoke(REQUEST)
    assert resumed["dataset"] == whole["dataset"]
    assert resumed["usage"].calls < whole["usage"].calls


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_write_that_finds_no_room_leaves_the_old_file(tmp_path):
    (file := tmp_path / "data.jsonl").write_text("good\n")
    code = (
        "import pathlib, resource, sys; from caredio_graph.workspace import replace_file;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096));"
        "replace_file(pathlib.Path(sys.argv[1]), ['new'] * 9999)"
    )
    ended = subprocess.run([sys.executable, "-Bc", code, file], capture_output=True, text=True, check=False)
    assert "File too large" in ended.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good\n"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_command_says_to_make_room(remote):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in remote.items()]
    result = CliRunner().invoke(app, ["build", "Japan", "--samples=1", "--out=/dev/full", *options])
    assert result.exit_code == 1
    assert "No space left" in result.stderr and "Make room" in result.stderr


def test_any_script_comes_back_whole_in_an_ascii_locale(remote, tmp_path):
    pairs = [{"question": "ماذا تحضر معك؟", "answer": "我们带茶 🍵"}]
    (file := tmp_path / "pairs.json").write_text(json.dumps(pairs, ensure_ascii=False), "utf-8")
    settings = {f"CAREDIO_{name.upper()}": str(value) for name, value in remote.items()}
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "caredio_graph.cli", "score", file, "--culture", "Japan"]
    output = subprocess.check_output(command, env=os.environ | settings | ascii_only).decode()
    assert all(text in output for text in pairs[0].values())


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_killed_build_repeats_no_recorded_call(remote, stand_in, tmp_path):
    [result] = endurance.kills(stand_in.url, tmp_path, count=1, samples=8)
    assert (result["same"], result["repeated"]) == (True, 0)


def test_a_fifth_of_requests_failing_changes_no_sample(builder, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr("caredio_graph.models.limiter._LONGEST_BACK_OFF", 0.01)
    monkeypatch.setattr(faults, "STALL_SECONDS", 0.01)
    clean = builder(workspace=tmp_path / "clean").invoke(GROUPS)
    control(stand_in.url, "faults", {"share": 0.2})
    failing = builder().invoke(GROUPS)
    assert (failing["dataset"], failing["reports"]) == (clean["dataset"], clean["reports"])
    assert len(control(stand_in.url, "faults")["faults"]) > 6
