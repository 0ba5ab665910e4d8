"""`caredio curate`, `leakage` and `taxonomy`, against the stand-in server."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from caredio_graph.cli.commands import app
from caredio_graph.cultures.taxonomy import unesco
from caredio_graph.files import read_prompts, read_taxonomy, read_topics


@pytest.fixture
def caredio(remote, monkeypatch, tmp_path):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)
    table = "Question,class,,\nDürer’s museums?,2,,\nIs the food hot?,11,,\nis the food hot,11,,\n"
    Path("in.csv").write_bytes(table.encode("cp1252"))
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_curate_writes_the_rows_the_reasons_and_the_funnel(caredio):
    result = caredio("curate", "in.csv", "--report", "report.json")
    first, _ = rows(result.stdout)
    assert list(first)[:6] == ["id", "culture", "topic", "question", "answer", "scores"]
    assert (first["question"], first["class"], first["split"]) == (
        "Dürer’s museums?",
        "2",
        "train",
    )
    assert first["answer"] and first["domains"][0] == "Cultural and natural heritage"
    [dropped] = Path("workspace/dropped").iterdir()
    assert [(row["row"], row["reason"]) for row in rows(dropped.read_text("utf-8"))] == [(3, "repeat")]
    assert "Dropped: 1 repeat" in result.stderr and "Leakage: 0 of" in result.stderr
    assert json.loads(Path("report.json").read_bytes())["total"]["given"] == 3


def test_no_responses_stops_after_the_prompts_and_clears_old_reasons(caredio, stand_in):
    Path("one.txt").write_text("Is the food hot?")
    Path("dropped.jsonl").write_text("old")
    result = caredio(
        "curate", "one.txt", "--no-responses", "--min-per-domain", 1, "--dropped", "dropped.jsonl"
    )
    assert {domain for row in rows(result.stdout) for domain in row["domains"]} == set(unesco().names)
    assert not any(row["answer"] for row in rows(result.stdout))
    assert "old" not in Path("dropped.jsonl").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shares", "80,20"], "three numbers"),
        (["--threshold", "50"], "threshold"),
        (["--out", "in.csv"], "JSON Lines"),
        (["--out", "a.jsonl", "--dropped", "a.jsonl"], "would replace"),
        (["--taxonomy", "in.csv"], "in.csv: has no header with 'name'"),
    ],
)
def test_a_mistake_is_named_before_any_call(caredio, stand_in, options, message):
    result = caredio("curate", "in.csv", *options)
    assert (result.exit_code, stand_in.stats()["calls"]) == (1, 0)
    assert message in result.stderr


def test_the_taxonomy_can_be_printed_replaced_and_used_as_topics(caredio):
    Path("all.toml").write_text(caredio("taxonomy").stdout, encoding="utf-8")
    assert read_taxonomy(Path("all.toml")) == unesco() and len(unesco().domains) == 9
    assert read_topics(Path("all.toml")) == read_topics(Path("unesco")) == unesco().topics
    Path("mine.toml").write_text('[[domains]]\nname = "Cooking"')
    assert rows(caredio("curate", "in.csv", "--taxonomy", "mine.toml").stdout)[0]["domains"] == ["Cooking"]
    [sample] = rows(caredio("build", "Japan", "--samples", 1, "--topics", "unesco").stdout)
    assert sample["topic"] in unesco().topics


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "prompt_question,answer,country\nIs the food hot?,C,Peru\n"),
        ("a.json", '{"x": {"question": " "}, "y": {"question": "Is the food hot?", "annotations": []}}'),
        ("a.json", '[{"question": "Is the food hot?", "answers": ["Yes", "No"]}]'),
    ],
)
def test_leakage_reads_benchmarks_as_they_are_published(caredio, stand_in, name, text):
    Path(name).write_text(text)
    assert len(read_prompts(Path(name), answers=False)) == 1
    result = caredio("leakage", "in.csv", name, "--check")
    assert [(row["row"], row["kind"]) for row in rows(result.stdout)] == [(2, "repeat"), (3, "repeat")]
    assert (result.exit_code, stand_in.stats()["calls"]) == (3, 0)
    assert "2 of 3 questions" in result.stderr


def test_replacing_your_split_is_announced(caredio):
    Path("own.csv").write_text("question,split\nIs the food hot?,test\n")
    assert "in place of your split" in caredio("curate", "own.csv", "--no-responses").stderr
