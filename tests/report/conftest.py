"""A workspace small enough to work out every figure by arithmetic."""

import json
import os

import pytest

from caredio_graph.build.saving import Summary
from caredio_graph.build.state import Report
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import Candidate, Draft, Neighbour, Round, Sample, Scores, Vote, sample_id
from caredio_graph.workspace import Workspace

EVALUATION = {
    "benchmark": "culturalbench-easy",
    "model": "openai:some-model",
    "created": "2026-03-01T12:00:00+02:00",
    "score": 0.61,
    "n": 200,
    "baseline": {"name": "always A", "score": 0.25},
    "conditions": [
        {"name": name, "score": score, "interval": [score - 0.07, score + 0.07], "n": 200, "unreadable": 3}
        | {"gain": gain, "gain_interval": gain and [gain - 0.05, gain + 0.05]}
        for name, score, gain in [
            ("none", 0.5, None),
            ("role-play", 0.52, 0.02),
            ("exemplars", 0.61, 0.11),
            ("adapter", 0.4, -0.1),
        ]
    ],
    "confusion": {"Japan": {"Japan": 0.7, "China": 0.3}, "China": {"China": 0.6, "Japan": 0.4}},
    "curve": [{"samples": 100, "score": 0.61}, {"samples": 0, "score": 0.5}],
}


class Shop:
    """Writes builds as `caredio build` leaves them."""

    def __init__(self, folder):
        self.folder, self.workspace, self.count = folder, Workspace(folder), 0

    @staticmethod
    def question(text, answer, totals=(0.5,), *, reason=None, topic="Neighbours", language="en", **more):
        """In format 1, with one answer a round. A total of None is rejected, and the highest wins."""

        def candidate(number, total):
            votes = [
                Vote(member=0, persona=f"a farmer {text}", judge="m", probability=0.8, source="stated"),
                Vote(member=1, persona="a clerk", judge="m", probability=None, source="stated"),
            ]
            return Candidate(
                question=text,
                answer=answer if total == best else f"Draft {number}",
                origin={"Japan": 0.7, "China": 0.3},
                votes=votes if total else [],
                scores=Scores(representativeness=total, distinctiveness=total or -0.1, total=total),
                rejected=None if total else "not distinctive",
            )

        best = max(totals, key=lambda total: total or 0)
        norms = {"Japan": "We bow.", "China": f"Not {answer}"}
        rounds = [
            Round(question=text, subject="manners", norms=norms, candidates=[candidate(*each)])
            for each in enumerate(totals, 1)
        ]
        sample = Sample(
            id=sample_id("jp", text, answer),
            question=text,
            answer=answer,
            topic=topic,
            language=language,
            starting_question=text,
            round=totals.index(best) + 1,
            scores=rounds[totals.index(best)].candidates[0].scores,
            **{"culture": "Japan", "model": "m", **more},
        )
        return OptimizeOutput(sample=None if reason else sample, reason=reason, rounds=rounds)

    @classmethod
    def claimed(cls, text, answer, claim="Bow first.", *, shares=(82, 47), stopped="tolerance", **more):
        """The same with claims, of which the second round's wins after one failed draft."""
        output = cls.question(text, claim, (0.2, 0.6), **more)
        for each in output.rounds:
            each.subject, each.norms = "", {}
        last, output.stopped = output.rounds[-1], stopped
        [winner] = last.candidates
        last.difference = f"Unlike {claim}"
        winner.shares, winner.panel = dict(zip(("Japan", "China"), shares, strict=False)), 78
        winner.drafts = [Draft(answer=f"All {claim}", rejected="false or overstated", objection=claim)]
        neighbour = Neighbour(culture="China", answer=f"Not {answer}")
        own = {"answer": answer, "claims": [winner.claim], "neighbour": neighbour, "stopped": stopped}
        output.sample = output.sample and output.sample.model_copy(update=own | {"voice": "assistant"})
        return output

    def build(self, questions, *, picked=None, usage=None, settings=None, name="jp-en", filtered=0):
        self.count += 1
        path = self.workspace.path("datasets", f"{name}-{self.count:08x}.jsonl")
        samples = [each.sample for each in questions if each.sample] if picked is None else picked
        for file, records in ((path, samples), (path.with_suffix(".rounds.jsonl"), questions)):
            file.write_text("".join(f"{each.model_dump_json()}\n" for each in records), "utf-8")
            os.utime(file, (86_400 * self.count,) * 2)
        if usage:
            counts = {"wanted": 1, "delivered": 1, "questions": 1, "dropped": {}, "shortfall": None}
            counts["filtered"] = filtered
            report = Report(culture="Japan", panel_effective_size=None, dataset=path.name, **counts)
            summary = Summary(report=report, usage=usage, settings=settings or {})
            path.with_suffix(".build.json").write_text(summary.model_dump_json())
        return path

    def evaluation(self, name="one", **changes):
        self.workspace.path("evaluations", f"{name}.json").write_text(json.dumps(EVALUATION | changes))


@pytest.fixture
def shop(clean_environment, tmp_path):
    return Shop(tmp_path / "workspace")
