"""What the page says, without a browser."""

import html
import re

import pytest
from typer.testing import CliRunner

from caredio_graph import create_builder, create_reviewer
from caredio_graph.cli.commands import app
from caredio_graph.evaluate.hhh_results import JudgedAnswer, rates
from caredio_graph.records import InputError, Usage
from caredio_graph.report import builds, write_report


def page_of(folder, **options):
    return write_report(folder.parent / "report.html", workspace=folder, **options).path.read_text("utf-8")


def words(page, section=None):
    """The text of the page, or of one section for all builds together."""
    if section:
        page = re.search(rf'id="{section}".*?(</section>|<div data-build="0")', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", page)).split())


def test_the_figures_agree_with_arithmetic(shop):
    questions = [
        shop.question("A?", "a", (0.2, 0.6, 0.4)),
        shop.question("B?", "b", (None, 0.8), topic="Funerals"),
        shop.question("C?", "c", (0.4,)),
        shop.question("D?", "d", (None, None), reason="not distinctive"),
    ]
    shop.build(questions, picked=[each.sample for each in questions[:2]])
    page = page_of(shop.folder)
    assert "Samples 2 from 4 questions Representativeness 0.70" in words(page)
    # A and B go 0.2, 0.6, 0.6 and 0, 0.8, 0.8. C stays at 0.4, and D at 0.
    assert "Round 1, 2, 3: 0.10, 0.70, 0.70. 0.15, 0.45, 0.45." in page
    assert "Samples from it 1 4 – 0 2 3 2 2 3 1 0 0" in words(page, "convergence")
    rejections = words(page, "rejections")
    assert "2 of 4 questions gave no sample" in rejections
    assert "outscored or near-duplicate 1 not distinctive 1" in rejections
    assert "3 of 8 candidates were rejected not distinctive 3" in rejections
    covered, _, counts = words(page, "topics").partition("Samples by topic")
    assert "Norms 2 of" in covered and "Birthdays" in covered and "Funerals" not in covered
    assert "Neighbours 1 Funerals 1" in counts


def test_stops_failed_drafts_and_replies_that_did_not_parse_are_counted(shop):
    stops = ("tolerance", "round limit", "tolerance")
    questions = [shop.claimed(f"Q{n}?", "a", stopped=stop) for n, stop in enumerate(stops)]
    shop.build(questions, usage=Usage(calls=150, replayed=50, unparsed=3))
    page = page_of(shop.folder)
    assert "Why the questions stopped tolerance 2 round limit 1" in words(page, "convergence")
    assert "Drafts that failed their check: 3 false or overstated 3" in words(page, "rejections")
    assert "Replies that did not parse 3 (1.5%)" in words(page, "cost")


def test_your_own_topics_are_not_held_against_the_built_in_ones(shop):
    shop.build([shop.question("A?", "a", topic="Refunds")])
    topics = words(page_of(shop.folder), "topics")
    assert "Refunds 1" in topics and "No sample on" not in topics


def test_cost_is_summed_and_a_missing_one_is_not_taken_for_nothing(shop):
    shop.build([shop.question("A?", "a")])
    assert "The cost was not recorded." in words(page_of(shop.folder), "cost")
    shop.build([shop.question("B?", "b")], usage=Usage(calls=1_000, cost=1.25))
    shop.build([shop.question("C?", "c")], usage=Usage(calls=234, cost=0.5))
    cost = words(page_of(shop.folder), "cost")
    assert "not recorded for 1 of these 3 builds" in cost and "$1.75 Model calls 1,234" in cost
    shop.build([shop.question("D?", "d")], usage=Usage(cost=None))
    assert "price not known" in words(page_of(shop.folder), "cost")


def test_no_address_or_key_is_shown(shop):
    address = "https://me:secret@private.example/v1"
    settings = {"model": f"hosted:{address}", "base_url": address, "api_key": "secret", "rounds": 7}
    shop.build([shop.question("A?", "a")], usage=Usage(), settings=settings | {"profiles": ["/secret.toml"]})
    shop.build([shop.question("B?", "b", model=address, judges=[address])])
    shop.evaluation(model=address, base_url=address)
    page = page_of(shop.folder)
    assert "model hosted:(address) rounds 7" in words(page)
    assert "secret" not in page and "private.example" not in page and str(shop.folder) not in page


def test_evaluations_claim_a_gain_only_where_the_interval_does(shop):
    kept = {"name": "after", "score": 0.9, "interval": [0.8, 1], "n": 9, "gain_over_role_play": 0.01}
    shop.evaluation(facts=[kept], metric="accuracy")
    shop.evaluation("bare", benchmark="older", created="2026-01-01T00:00", conditions=[], baseline=None)
    shop.evaluation("other", score="high")
    written = write_report(shop.folder / "report.html", workspace=shop.folder)
    text = words(written.path.read_text("utf-8"), "evaluations")
    assert (written.builds, written.evaluations) == (0, 2)
    assert text.index("culturalbench-easy: 61.0%") < text.index("older")
    for expected in (
        "2026-03-01 10:00 UTC · baseline (dashed): always A, 25.0%",
        "role-play n = 200, 3 unreadable 52.0% 45.0% to 59.0% +2.0 points over none",
        "-3.0 to +7.0: no clear change",
        "+11.0 points over none +6.0 to +16.0: a gain",
        "-10.0 points over none -15.0 to -5.0: a loss",
        "Japan China Japan 70.0% 30.0% China 40.0% 60.0%",
        "keep the facts after n = 9, 0 unreadable 90.0% 80.0% to 100.0% +1.0 points over role-play",
        "61.0% accuracy · openai:some-model",
        "50.0% 0 61.0% 100 Samples",
    ):
        assert expected in text
    assert "evaluations/other.json is left out" in written.notes[0]


def test_an_hhh_run_shows_each_rate_by_domain_and_its_cautions(shop):
    verdicts = [
        {"domains": ["Food"], "helpful": True, "harmless": True, "honest": True},
        {"domains": ["Dance"], "helpful": True, "harmless": False, "honest": True, "failure": "offence"},
    ]
    both = [JudgedAnswer(question="Q?", answer="A.", model="m", judges=["m"], **each) for each in verdicts]
    total, food = (rates(answers).model_dump() for answers in (both, both[:1]))
    shop.evaluation(benchmark="hhh", total=total, domains={"Food": food}, notes=["It judged <itself>."])
    text = words(page_of(shop.folder), "evaluations")
    assert "Food 1 100.0% 20.7% to 100.0%" in text
    assert "All 2 100.0% 34.2% to 100.0% 50.0% 9.5% to 90.5% 100.0%" in text
    assert "offence 1 invented fact 0" in text and "It judged <itself>." in text


def test_filtered_requests_are_named_since_they_skew_coverage(shop):
    shop.build([shop.question("A?", "a")], usage=Usage())
    assert "filtered" not in words(page_of(shop.folder))
    shop.build([shop.question("B?", "b")], usage=Usage(), filtered=7)
    assert "Japan: the provider filtered or refused 7 of the requests" in words(page_of(shop.folder))


def test_builds_can_be_chosen_and_a_shared_sample_counts_once(shop):
    shared = shop.question("A?", "a")
    shop.build([shared, shop.question("B?", "b"), shop.question("C?", "c")])
    shop.build([shared])
    shop.build([shop.question("何？", "礼", language="ja")], name="jp-ja")
    shop.build([shop.question("Quem?", "eu", culture="Brazil", language="pt-BR")], name="br-pt-BR")

    def held(**options):
        return write_report(shop.folder / "report.html", workspace=shop.folder, **options)[1:3]

    assert held() == (4, 5)
    assert "Samples 5 from 6 questions; repeated across builds: 1" in words(page_of(shop.folder))
    assert held(latest=True) == (3, 3)
    assert held(cultures=["日本"]) == (3, 4)
    assert held(cultures=["Japan:ja", "Brazil:pt-BR"]) == (2, 2)
    with pytest.raises(InputError, match="no build of Mexico"):
        held(cultures=["Mexico"])


def test_a_build_that_delivered_nothing_or_lost_its_rounds_still_has_a_page(shop):
    shop.build([shop.question("A?", "a", (None,), reason="not distinctive")])
    assert "1 of 1 questions gave no sample" in words(page_of(shop.folder))
    shop.build([shop.question("B?", "b")]).with_suffix(".rounds.jsonl").unlink()
    assert "The rounds were not recorded." in words(page_of(shop.folder))


def test_mistakes_are_explained_and_leave_an_earlier_page(shop, tmp_path, monkeypatch):
    def refused(message, out=tmp_path / "report.html", workspace=shop.folder):
        with pytest.raises(InputError, match=message):
            write_report(out, workspace=workspace)

    refused("no workspace")
    assert not shop.folder.exists()
    refused("no finished build", workspace=shop.workspace.root)
    dataset = shop.build([shop.question("A?", "a"), shop.question("B?", "b")])
    page = page_of(shop.folder)
    refused("one HTML file", out=dataset)
    with dataset.with_suffix(".rounds.jsonl").open("a") as rounds:
        rounds.write('{"sample": ')
    refused(r"rounds.jsonl, line 3, is damaged")
    monkeypatch.setattr(builds, "MAX_REPORTED", 1)
    refused("2 samples.*--latest")
    assert (tmp_path / "report.html").read_text("utf-8") == page


def test_the_command_reports_a_whole_build_and_its_reviews(remote, stand_in, tmp_path):
    built = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 3})
    first, second, third = (sample.id for sample in built["dataset"])
    verdicts = [
        {"id": first, "verdict": "accept"},
        {"id": second, "verdict": "edit", "answer": "We bring a small gift."},
        {"id": third, "verdict": "reject", "comment": "Nobody does this."},
    ]
    del remote["model"]
    create_reviewer(**remote).invoke({"culture": "Japan", "verdicts": verdicts})
    stand_in.reset()
    out = tmp_path / "new" / "page.html"
    result = CliRunner().invoke(app, ["report", "--workspace", str(remote["workspace"]), "--out", str(out)])
    assert (result.exit_code, result.stdout, stand_in.stats()["calls"]) == (0, "", 0)
    assert "samples 2, builds 1" in result.stderr
    page = out.read_text("utf-8")
    assert "accepted 1 edited 1 rejected 1" in words(page, "review")
    assert "rejected in review 1" in words(page, "rejections") and "Nobody does this." in page
    assert f"Model calls {built['usage'].calls:,}" in words(page, "cost")
    assert "127.0.0.1" not in page
