"""The commands, against the stand-in server."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from typer.testing import CliRunner

from caredio_graph.cli.commands import app

ROOT = Path(__file__).parents[2]
QUESTION = "Who pays when you eat out with friends?"


@pytest.fixture
def caredio(remote, monkeypatch, tmp_path):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_build_gives_data_on_stdout_and_a_summary_on_stderr(caredio, stand_in):
    result = caredio("build", "Japan", "--samples", 2)
    samples = rows(result.stdout)
    assert [sample["culture"] for sample in samples] == ["Japan", "Japan"]
    assert {"id", "topic", "question", "answer"} < set(samples[0])
    assert list(samples[0]["scores"]) == ["representativeness", "distinctiveness", "diversity", "total"]
    assert "2 of 2" in result.stderr
    assert f"{stand_in.stats()['calls']:,} model calls" in result.stderr

    again = caredio("build", "Japan", "--samples", 2, "--out", "new/folder/japan.jsonl")
    assert (again.stdout, Path("new/folder/japan.jsonl").read_text("utf-8")) == ("", result.stdout)
    assert "\n0 model calls" in again.stderr


def test_a_dry_run_gives_the_estimate_and_leaves_the_output_file_alone(caredio, stand_in):
    Path("old.jsonl").write_text("kept")
    unpriced = caredio("build", "Japan", "--dry-run", "--out", "old.jsonl")
    [estimate] = rows(unpriced.stdout)
    assert (estimate["cost"], Path("old.jsonl").read_text()) == (None, "kept")
    assert f"About {estimate['calls']:,} model calls" in unpriced.stderr
    assert "--price" in unpriced.stderr
    priced = caredio("build", "Japan", "--dry-run", "--price", "1/4", "--max-cost", 0.5)
    assert f"About ${rows(priced.stdout)[0]['cost']:.2f}" in priced.stderr
    assert "over your cap" in priced.stderr
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0


def test_build_takes_a_profile_file_and_the_users_questions(caredio):
    Path("questions.csv").write_text(
        f"Question\n{QUESTION}\nHow do you greet an elder?\nWhat is breakfast?\n"
    )
    profile = ROOT / "examples/profiles/yoruba.toml"
    result = caredio("build", f"{profile}:en", "--samples", 1, "--questions", "questions.csv")
    [sample] = rows(result.stdout)
    assert sample["culture"] == "Yoruba"
    assert sample["starting_question"] in Path("questions.csv").read_text()


def test_optimize_shows_and_traces_every_round(caredio):
    result = caredio("optimize", QUESTION, "--culture", "jp", "--candidates", 8, "--trace", "rounds.jsonl")
    [sample], rounds = rows(result.stdout), rows(Path("rounds.jsonl").read_text("utf-8"))
    assert sample["claims"][0]["text"] in [c["answer"] for c in rounds[sample["round"] - 1]["candidates"]]
    assert f"Round 1: {QUESTION}" in result.stderr
    assert "delivered" in result.stderr


def test_score_keeps_the_order_and_the_users_columns(caredio):
    Path("pairs.csv").write_text(
        "Prompt;Response;Note\nBreakfast?;Rice [bold];x\nDinner?;ご飯 🍚;y\n", "utf-8"
    )
    scored = rows(caredio("score", "pairs.csv", "--culture", "日本", "--contrast", "China, KR").stdout)
    assert [(row["answer"], row["Note"]) for row in scored] == [("Rice [bold]", "x"), ("ご飯 🍚", "y")]
    assert scored[0]["contrasts"] == ["China", "South Korea"]


def test_cultures_lists_the_cultures_a_panel_and_the_topics(caredio):
    assert "Nigeria" in caredio("cultures").stdout
    assert caredio("cultures", "Deutschland").stdout.count("resident") == 9
    assert "Weddings" in caredio("cultures", "--topics").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "Japn"], "Japan"),
        (["build", "Japan", "--contrast", "JP"], "cannot be a contrast"),
        (["build", "Japan", "--samples", "0"], "samples: Input should be greater than or equal to 1"),
        (["build", "Japan", "--samples", "9", "--pool", "3"], "pool of 3 questions cannot give 9"),
        (["build", "Japan", "--answer-words", "2"], "answer_words"),
        (["build", "Japan", "--model", "granite"], "provider:name"),
        (["build", "Japan", "--out", "."], "is a folder"),
        (["build", "Japan", "--workspace", "pairs.jsonl"], "as a workspace"),
        (["build", "missing.toml"], "missing.toml"),
        (["optimize", "  ", "--culture", "Japan"], "question: must not be empty"),
        (["score", "missing.csv", "--culture", "Japan"], "missing.csv"),
        (["score", "pairs.jsonl"], "no culture"),
        (["score", "pairs.jsonl", "--culture", "Japan", "--out", "pairs.jsonl"], "would replace"),
        (["cultures", "Atlantis"], "profile"),
    ],
)
def test_a_mistake_gets_a_message_and_costs_nothing(caredio, stand_in, arguments, message):
    Path("pairs.jsonl").write_text(pairs := '{"question": "Breakfast?", "answer": "Rice."}\n')
    result = caredio(*arguments)
    assert (result.exit_code, result.stdout, stand_in.stats()["calls"]) == (1, "", 0)
    assert message in result.stderr
    assert Path("pairs.jsonl").read_text() == pairs


def test_a_missing_extra_is_named(caredio, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "[local]" in caredio("build", "Japan", "--model", "huggingface:any/model").stderr


def test_a_workspace_from_a_newer_release_is_left_untouched(caredio):
    Path("newer").mkdir()
    Path("newer/workspace.json").write_text('{"format": 999}')
    assert "Upgrade" in caredio("build", "Japan", "--workspace", "newer").stderr
    assert [path.name for path in Path("newer").iterdir()] == ["workspace.json"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_build_continues_to_the_same_dataset(caredio, stand_in, how):
    arguments = ["build", "Japan:ja", "--samples", "8", "--concurrency", "4"]
    unbroken = caredio(*arguments, "--workspace", "unbroken").stdout
    calls = stand_in.stats()["calls"]
    stand_in.reset()
    seen, halfway = [], threading.Event()

    async def watch(call):
        seen.append(call)
        if len(seen) == calls // 2:
            process.send_signal(how)
            halfway.set()

    stand_in.intercept = watch
    command = [sys.executable, "-m", "caredio_graph.cli", *arguments]
    # A shell starts a background job, and so its children, with Ctrl-C ignored. A handler is not inherited.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, inherited)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert halfway.is_set() and process.returncode != 0
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert subprocess.check_output(command, env=ascii_locale).decode() == unbroken
    assert len(seen) <= calls + 2 * 4  # those in flight, and those answered but not yet recorded


def test_help_loads_no_heavy_library():
    code = "import sys, caredio_graph.cli.commands; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"torch", "chromadb", "langgraph", "langchain_core", "openai"}
