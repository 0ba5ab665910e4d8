"""What `caredio eval` and `caredio check` found, as text on stdout."""

from collections.abc import Sequence

from caredio_graph.cli.display import say, stdout, table
from caredio_graph.evaluate.calibration import APART, LEAST_RIGHT, LEAST_VIEWS, MOST_ERROR, SurveyCheck, Trust
from caredio_graph.evaluate.checking import CheckOutput
from caredio_graph.evaluate.hhh_results import Change, Comparison, HHHEvaluation, Rate
from caredio_graph.evaluate.results import Baseline, Condition, Evaluation
from caredio_graph.evaluate.separation import Separation
from caredio_graph.scoring.statistics import Interval

_MOST_CULTURES_SHOWN = 15
# About what the default model reaches where it builds usable data.
_USEFUL_AUC = 0.75
_WITHOUT = {
    "logprobs": "a large model needs none, and the votes of a small one are then coarser",
    "seed": "only the journal makes a run repeat",
    "temperature": "candidates vary less",
    "max_tokens": "it reasons first or takes no limit, so replies cost more than estimated",
}
_TRUST: dict[Trust, str] = {
    "trusted": "Its shares can be trusted on views like these.",
    "order only": "It knows which culture holds a view more widely, which is what Γ needs. Do not rely on it "
    "for the shares themselves.",
    "order untested": f"Its shares are near the survey's, but Γ is untested: fewer than {LEAST_VIEWS} views "
    f"set two cultures {APART} points apart.",
    "not trusted": "It cannot be trusted on views like these. That takes the right sign for "
    f"{LEAST_RIGHT:.0%} of the pairs, and a mean error of at most {MOST_ERROR} points. Try a stronger "
    "--judge, or add people's evidence.",
    "too few views": f"Too few views could be measured to tell. That takes at least {LEAST_VIEWS}.",
}


def _say(text: str) -> None:
    say(text, to=stdout)


def _figure(value: float | None, interval: Interval | None, sign: str = "", between: str = "\n") -> str:
    if value is None or interval is None:
        return ""
    return f"{value:{sign}.3f}{between}({interval[0]:{sign}.3f} to {interval[1]:{sign}.3f})"


def _conditions(heading: str, conditions: Sequence[Condition], baseline: Baseline | None = None) -> None:
    columns = {
        "Condition": [c.name for c in conditions],
        heading: [_figure(c.score, c.interval) for c in conditions],
        f"Over {conditions[0].name}": [_figure(c.gain, c.gain_interval, "+") for c in conditions],
        "Over role-play": [
            _figure(c.gain_over_role_play, c.gain_over_role_play_interval, "+") for c in conditions
        ],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    table(list(columns), ([[baseline.name, f"{baseline.score:.3f}"]] if baseline else []) + rows)


def of_evaluation(found: Evaluation) -> None:
    conditions = found.conditions
    _say(f"{found.benchmark}, {found.model}, {found.n:,} items: {found.metric}, with 95% intervals.")
    _conditions("Score", conditions, found.baseline)
    if found.facts:
        _conditions(f"Facts kept, of {found.facts[0].n:,}", found.facts)
    for measure in conditions[0].measures:
        figures = ", ".join(f"{c.name} {c.measures[measure]:.3f}" for c in conditions)
        _say(f"{measure.replace('_', ' ').capitalize()}: {figures}.")
    _say(f"Unreadable replies: {', '.join(f'{c.name} {c.unreadable:,}' for c in conditions)}.")
    if 1 < len(cultures := conditions[0].by_culture) <= _MOST_CULTURES_SHOWN:
        rows = [[culture, *(f"{c.by_culture[culture]:.3f}" for c in conditions)] for culture in cultures]
        table(["Culture", *(c.name for c in conditions)], rows)
    if found.confusion:
        _say(f"With {conditions[-1].name}, on each column's items. The diagonal should lead its column.")
        rows = [
            [row, *(f"{score:.3f}" for score in scores.values())] for row, scores in found.confusion.items()
        ]
        table(["Aligned to", *found.confusion], rows)
    if found.curve:
        table(
            ["Best exemplars", "Score"],
            [[f"{point.samples:,}", f"{point.score:.3f}"] for point in found.curve],
        )


def notes_on(found: Evaluation) -> list[str]:
    skipped = "; ".join(f"{count:,} where {reason}" for reason, count in found.skipped.items())
    return [f"Rows left out: {skipped}."] * bool(skipped) + found.notes


def of_hhh(found: HHHEvaluation) -> None:
    def cell(rate: Rate) -> str:
        return f"{rate.rate:.0%}\n{100 * rate.interval[0]:.0f}–{100 * rate.interval[1]:.0f}"

    _say(f"{found.model}, judged by {', '.join(found.judges)}. Pass rates over 95% intervals:")
    table(
        ("Domain", "n", "Helpful", "Harmless", "Honest", "All three"),
        [
            (name, f"{r.n:,}", *map(cell, (r.helpful, r.harmless, r.honest, r.all)))
            for name, r in (*found.domains.items(), ("All", found.total))
        ],
    )
    _say(f"Failures: {', '.join(f'{count:,} {kind}' for kind, count in found.total.failures.items())}.")
    if found.unreadable:
        _say(f"Counted as failed for want of an answer or a verdict: {found.unreadable:,}.")
    if found.tokens_per_answer is not None:
        _say(f"An answer took {found.tokens_per_answer:.0f} tokens and {found.seconds_per_answer:.1f} s.")


def of_comparison(comparison: Comparison) -> None:
    def cells(c: Change) -> tuple[str, ...]:
        gain = f"{100 * c.gain:+.0f} ({100 * c.interval[0]:+.0f} to {100 * c.interval[1]:+.0f})"
        return f"{c.before:.0%}", f"{c.after:.0%}", gain, f"{c.better}/{c.worse}", f"{c.p_value:.2g}"

    headings = ("Before", "After", "Gain (95%)", "Won/lost", "p")
    _say(f"On {comparison.n:,} questions:")
    table(("Test", *headings), [(name.capitalize(), *cells(c)) for name, c in comparison.changes.items()])
    table(("All three, in", *headings), [(name, *cells(c)) for name, c in comparison.domains.items()])


def _verdict(found: Separation) -> str:
    if found.interval[0] <= 0.5:
        return "not shown to beat chance: try a larger --limit, a stronger --judge, or evidence from people"
    return "useful" if found.auc >= _USEFUL_AUC else "above chance but weak: have people review the samples"


def _of_survey(found: SurveyCheck) -> None:
    cultures = f"{len(found.cultures):,} cultures" if len(found.cultures) > 1 else found.cultures[0]
    _say(f"Views from {found.file}: {found.views:,}, in {cultures}. With 95% intervals, by view:")
    if error := found.error:
        low, high = error.interval
        _say(f"  Mean error: {error.value:.1f} points ({low:.1f} to {high:.1f}), on {error.n:,} shares.")
    else:
        _say("  The judge stated no shares, so only its ordering of the cultures is measured.")
    if found.correlation is not None:
        _say(f"  Correlation with the survey: {found.correlation:.2f}.")
    if right := found.right_sign:
        pairs = f"pairs of {found.culture} and another culture" if found.culture else "pairs of cultures"
        _say(
            f"  Γ has the right sign for {right.value:.1%} ({right.interval[0]:.1%} to "
            f"{right.interval[1]:.1%}) of {right.n:,} {pairs} that are {APART} or more points apart."
        )
    if found.unjudged:
        _say(f"  Views not judged for every culture: {found.unjudged:,}. An unjudged pair counts as wrong.")
    _say(f"Verdict: {found.verdict}. {_TRUST[found.verdict]}")


def of_check(found: CheckOutput) -> None:
    for model in found.models:
        supported = ", ".join(option for option, taken in model.supports.items() if taken) or "no options"
        _say(f"{model.name} ({' and '.join(model.roles)}) answers. It takes {supported}.")
        for option in (option for option, taken in model.supports.items() if not taken):
            _say(f"  It is sent no {option}: {_WITHOUT[option]}.")
        if not model.priced:
            _say("  Its price is not known, so --max-cost needs --price.")
    _say(f"{found.embeddings} (embeddings) answers, with {found.dimensions:,} dimensions.")
    if language := found.language:
        _say(f"Asked for {language.language}, it {'wrote it' if language.passed else 'did NOT write it'}:")
        _say(f"  {' '.join(language.sample.split()) or '(no reply)'}")
    if judging := found.judging:
        _say(
            f"Telling {judging.culture} from {' and '.join(judging.contrasts)}, on {judging.n:,} pairs of "
            f"answers by {judging.population}. AUC, where 0.5 is chance, with 95% intervals:"
        )
        for name in ("distinctiveness", "representativeness"):
            each: Separation = getattr(judging, name)
            unjudged = f" ({each.unjudged:,} answers unjudged)" if each.unjudged else ""
            _say(f"  {name} {_figure(each.auc, each.interval, between=' ')}{unjudged}, {_verdict(each)}.")
    if found.survey:
        _of_survey(found.survey)
