import random

import pytest

from caredio_graph import create_optimizer
from caredio_graph.cultures import panel, resolve_culture
from caredio_graph.judges.panel import CALIBRATION_FROM

MEMBERS = [persona.description for persona in panel(resolve_culture("Japan"))]


def by_member(reply):
    return lambda call: reply(MEMBERS.index(call["persona"]))


@pytest.mark.parametrize(("vote", "sign"), [(0.9, 1), (0.1, -1)])
def test_an_agreed_panel_stops_after_one_wave(scripted, score, vote, sign):
    model = scripted(vote=vote)
    [pair] = score(model)
    assert len(pair.votes) == len(model.asked("vote")) == 3
    assert not pair.contested
    assert sign * pair.scores.representativeness > 0


def test_a_split_panel_is_polled_in_full(scripted, score):
    [pair] = score(scripted(vote=by_member(lambda member: 0.1 if member % 2 else 0.9)))
    assert [vote.persona for vote in pair.votes] == MEMBERS
    assert len(set(MEMBERS)) == 15
    assert pair.contested


def test_a_dissenting_third_of_the_panel_is_found(scripted, score):
    assert sum(" man " in member for member in MEMBERS) == 5
    [pair] = score(scripted(vote=lambda call: 0.1 if " man " in call["persona"] else 0.97))
    assert pair.contested


def test_later_waves_vote_only_on_answers_that_might_win(scripted, offline):
    tea, rice, fruit = (f"We usually bring the {gift} that they like." for gift in ("tea", "rice", "fruit"))

    def vote(call):
        favourite = (tea, rice)[MEMBERS.index(call["persona"]) % 2]
        return 0.05 if call["answer"] == fruit else 0.95 if call["answer"] == favourite else 0.55

    graph = create_optimizer(
        scripted(answer=[tea, rice, fruit], vote=vote), **offline, candidates=3, rounds=1
    )
    [only] = graph.invoke({"culture": "Japan", "question": "What do you usually bring?"})["rounds"]
    polled = {candidate.answer: len(candidate.votes) for candidate in only.candidates}
    assert polled[tea] == polled[rice] > polled[fruit] == 3


def test_an_abstention_does_not_count_as_a_low_vote(scripted, score):
    [unanimous] = score(scripted("all", vote=0.9))
    [pair] = score(scripted("most", vote=by_member(lambda member: 0.9 if member else "That is hard to say.")))
    assert pair.votes[0].probability is None
    assert pair.scores.representativeness == pytest.approx(unanimous.scores.representativeness)


def test_a_panel_that_only_abstains_gives_no_score(scripted, score):
    [pair] = score(scripted(vote="That is hard to say."))
    assert (pair.scores.representativeness, pair.scores.total) == (None, None)
    assert pair.scores.distinctiveness > 0
    assert len(pair.votes) == 3


def test_calibration_takes_weight_from_a_member_who_votes_at_random(scripted, score):
    answers = [f"We bring the gift that is number {number}." for number in range(CALIBRATION_FROM)]

    def vote(call):
        stray = call["persona"] == MEMBERS[0]
        if call["answer"] == answers[0]:
            return 0.4 if stray else 0.9
        return random.Random(f"{call['answer']} {stray}").uniform(0.05, 0.95)

    def first(model, answers):
        return score(model, *answers, panel_size=3)[0].scores.representativeness

    equal, calibrated = first(scripted(vote=vote), answers[:1]), first(scripted(vote=vote), answers)
    without_the_stray = first(scripted("agreed", vote=0.9), answers[:1])
    assert equal < (equal + without_the_stray) / 2 < calibrated <= without_the_stray


def test_several_judges_share_the_panel_with_equal_weight(scripted, score):
    writer, warm, cool = scripted("writer"), scripted("warm", vote=0.95), scripted("cool", vote=0.8)
    [both] = score(writer, judge=[warm, cool])
    assert [vote.judge.rpartition(":")[2] for vote in both.votes] == ["warm", "cool", "warm"]
    assert not writer.asked("vote", "origin")
    alone = [score(judge)[0].scores.representativeness for judge in (warm, cool)]
    assert both.scores.representativeness == pytest.approx(sum(alone) / 2)
