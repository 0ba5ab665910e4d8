"""One pass over the builds, which gives the page's figures and its script's data."""

from collections.abc import Mapping, Sequence
from typing import Any

from caredio_graph.build.saving import rounds_of
from caredio_graph.optimize.ranking import leader
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import Reason, Sample, digest
from caredio_graph.report import entries
from caredio_graph.report.builds import Build
from caredio_graph.report.tally import Tally, progress

NOT_PICKED = "outscored or near-duplicate"
EXAMPLES = 20
"""Of the questions that a build left out for one reason, how many the page lists."""


class Contents:
    def __init__(self, builds: Sequence[Build], rejected: Mapping[str, Sample]) -> None:
        self._rejected = rejected
        self._rows: dict[tuple[str, str], entries.Json] = {}
        self._others: list[tuple[float | None, float | None, int]] = []
        self._packs = entries.Packs()
        self.whole = Tally()
        self.each = [self._add(number, build) for number, build in enumerate(builds)]

    def data(self) -> dict[str, Any]:
        return {"rows": list(self._rows.values()), "others": self._others}

    def packs(self) -> list[str]:
        return self._packs.finish()

    def _add(self, number: int, build: Build) -> Tally:
        own = Tally()
        for tally in (own, self.whole):
            tally.add_build(build)
        rows = {s.original_id: self._list(number, entries.sample_row(s)) for s in build.samples}
        for output in rounds_of(build.path):
            passed, course = output.sample, progress(output.rounds)
            if passed and passed.id in rows:
                outcome: Sample | str = passed
                self._attach(rows[passed.id], output)
            else:
                outcome = self._leave_out(number, own, output)
            for tally in (own, self.whole):
                tally.add_question(output, course, outcome)
        return own

    def _leave_out(self, number: int, own: Tally, output: OptimizeOutput) -> str:
        """Place a question that gave no sample, and return the reason."""
        sample, reason = output.sample, output.reason or NOT_PICKED
        if sample and sample.id in self._rejected:
            own.rejected[sample.id] = self.whole.rejected[sample.id] = self._rejected[sample.id]
            sample, reason = self._rejected[sample.id], Reason.REJECTED_IN_REVIEW
        candidates = (candidate for each in output.rounds for candidate in each.candidates)
        if not (best := sample or leader(output.rounds) or next(candidates, None)):
            return reason
        if best.scores.total is not None:
            delta, gamma = best.scores.representativeness, best.scores.distinctiveness
            self._others.append((entries.rounded(delta), entries.rounded(gamma), number))
        if own.left_out[reason] < EXAMPLES or reason == Reason.REJECTED_IN_REVIEW:
            if isinstance(best, Sample):
                row = entries.sample_row(best)
            else:
                build = own.builds[0]
                id_ = digest(build.culture, best.question, best.answer)[:16]
                row = entries.candidate_row(id_, best, next(iter(build.samples), None))
                # Rounds of format 1 hold whole answers, and do not say why they stopped.
                row["bare"] = bool(output.stopped) and not best.is_reply
            self._attach(self._list(number, row | {"left": reason}), output)
        return reason

    def _list(self, number: int, row: entries.Json) -> entries.Json:
        """An entry that several builds share is listed once, as the newest has it."""
        row = self._rows.setdefault((row["id"], row.get("left", "")), row | {"builds": []})
        row["builds"].append(number)
        return row

    def _attach(self, row: entries.Json, output: OptimizeOutput) -> None:
        if output.rounds and "path" not in row:
            row["path"] = self._packs.add(entries.path(output))
