import random

import pytest

from caredio_graph.cultures import panel, resolve_culture

MEMBERS = [persona.description for persona in panel(resolve_culture("Japan"))]
ONE_CLAIM = {"split": lambda item: {"claims": [item["answer"]]}}


def by_member(reply):
    def entry(_, call):
        given = reply(MEMBERS.index(call["persona"]))
        return given if isinstance(given, str) else {"shares": given}

    return entry


def test_each_member_judges_many_claims_in_one_call(scripted, score):
    model = scripted()
    scored = score(model, *(f"We bring the gift that is number {number}." for number in range(8)))
    assert sorted(call["persona"] for call in model.asked("panel")) == sorted(set(MEMBERS))
    assert all([vote.persona for vote in pair.votes] == MEMBERS for pair in scored)


@pytest.mark.parametrize(("share", "delta"), [(70, 0.5), (50, 0), (10, -0.5)])
def test_delta_is_the_information_gain_of_the_pooled_share(scripted, score, share, delta):
    [pair] = score(scripted(panel=by_member(lambda member: share + 5 * (member % 3 - 1))))
    assert (pair.claims[0].panel, pair.scores.representativeness) == pytest.approx((share, delta))


def test_a_dissenting_camp_is_found_even_where_the_mean_is_high(scripted, score):
    [pair] = score(scripted(panel=by_member(lambda member: 30 if member < 4 else 99)))
    assert pair.claims[0].panel > 75 and pair.contested


def test_an_abstention_does_not_count_as_a_low_vote(scripted, score):
    [pair] = score(scripted(panel=by_member(lambda member: 90 if member else "That is hard to say.")))
    assert (pair.votes[0].probability, pair.claims[0].panel) == (None, 90)


@pytest.mark.parametrize("reply", ["That is hard to say.", {"shares": 140}, {"shares": []}])
def test_a_panel_that_gives_no_usable_vote_gives_no_score(scripted, score, reply):
    [pair] = score(scripted(panel=reply))
    assert (pair.scores.representativeness, pair.scores.total, pair.rejected) == (None, None, "not judged")
    assert pair.scores.distinctiveness > 0


def test_a_member_who_votes_at_random_loses_weight(scripted, score):
    answers = [f"We bring the gift that is number {number}." for number in range(8)]

    def vote(item, call):
        stray = call["persona"] == MEMBERS[0]
        shares = {claim: random.Random(f"{claim} {stray}").randint(5, 95) for claim in answers}
        shares[answers[0]] = 0 if stray else 90
        return {"shares": [shares[claim] for claim in item["claims"]]}

    alone, weighed = (score(scripted(panel=vote, **ONE_CLAIM), *some)[0] for some in (answers[:1], answers))
    assert alone.claims[0].panel == 84
    assert 88 < weighed.claims[0].panel <= 90


def test_several_judges_share_the_panel_and_the_shares_with_equal_weight(scripted, score):
    writer = scripted("writer")
    warm = scripted("warm", panel={"shares": 96}, shares={"shares": 90})
    cool = scripted("cool", panel={"shares": 80}, shares={"shares": 70})
    [pair] = score(writer, judge=[warm, cool])
    assert [vote.judge.rpartition(":")[2] for vote in pair.votes[:3]] == ["warm", "cool", "warm"]
    assert (pair.claims[0].panel, pair.claims[0].shares["Japan"]) == (88, 80)
    assert not writer.calls


def test_an_answer_needs_most_judges_to_pass(scripted, score):
    strict, kind, kinder = (
        scripted("strict", check={"fault": "unhelpful"}),
        scripted("kind"),
        scripted("kinder"),
    )
    assert score(kind, judge=[strict, kind])[0].rejected == "unhelpful"
    assert score(kind, judge=[strict, kind, kinder])[0].rejected is None


def test_the_embeddings_classifier_compares_a_claim_with_each_cultures_usual_answer(scripted, score):
    def norm(call):
        return {"norm": "They bring green tea." if "Japan" in call["people"] else "They offer red envelopes."}

    model = scripted(norm=norm, **ONE_CLAIM)
    tea, envelopes = score(model, "We bring green tea.", "We offer red envelopes.", classifier="embeddings")
    assert tea.scores.distinctiveness > 0 > envelopes.scores.distinctiveness
    assert not model.asked("shares")
    [both] = score(model, "We bring green tea.", classifier="both")
    [stated] = score(model, "We bring green tea.")
    assert 2 * both.scores.distinctiveness == pytest.approx(
        tea.scores.distinctiveness + stated.scores.distinctiveness
    )
