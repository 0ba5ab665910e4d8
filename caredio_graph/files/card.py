"""The dataset card that goes with an export."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from caredio_graph.files.examples import Example

_MOST_SHOWN = 20
_LIMITS = """## Limits

What a model wrote or judged is that model's belief about a culture, and no survey of its people. It can be
false or stereotyped, and no answer is true of every member. Have someone from the culture read it before you
rely on it. The terms of the models named above may limit how the data can be used."""


def _code(value: Any) -> str:
    """As code on one line, where Markdown and HTML stay text."""
    text = " ".join((value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _counted(values: Iterable[Any]) -> str:
    counts = Counter(_code(value) for value in values if value != "")
    shown = [f"{value} ({count:,})" for value, count in counts.most_common(_MOST_SHOWN)]
    return ", ".join(shown + [f"and {len(counts) - len(shown):,} more"] * (len(counts) > len(shown)))


def card(name: str, form: str, examples: Sequence[Example], builds: Mapping[str, Mapping[str, Any]]) -> str:
    """In the form of a Hugging Face dataset's README. `builds` has each build's settings, by its name."""
    samples = [example.sample for example in examples]
    made = [sample for sample in samples if sample.model]
    built = [sample for sample in made if sample.starting_question]
    estimated = sum(any(claim.shares for claim in sample.claims) for sample in samples)
    verdicts = Counter(sample.review.verdict for sample in samples if sample.review)
    metadata = {
        "language": sorted({sample.language for sample in samples} - {""}),
        "task_categories": ["text-generation"],
        "tags": ["caredio", "cultural-alignment", *["synthetic"] * bool(made)],
        "configs": [{"config_name": "default", "data_files": name}],
    }
    facts = {
        "Cultures": _counted(sample.culture for sample in samples),
        "Languages": _counted(sample.language for sample in samples),
        "Told apart from": _counted(contrast for sample in samples for contrast in sample.contrasts),
        "Voice": _counted(sample.voice for sample in built),
        "Written by": _counted(sample.model for sample in made),
        "Judged by": _counted(judge for sample in samples for judge in sample.judges),
        "Votes read from": _counted(source for sample in samples for source in sample.votes_from),
        "Why a question's rounds stopped": _counted(sample.stopped or "" for sample in built),
        "Seeds": _counted(sample.seed for sample in built),
        "An assistant's replies, by the hash of its brief": _counted(sample.brief for sample in samples),
        "System prompts": _counted(example.system for example in examples),
        "Why the rejected answer is worse": _counted(example.worse_because for example in examples),
        "Splits": _counted(example.split for example in examples),
    }
    origin = [
        f"**This data is model-made**: a model wrote {len(made):,} of its answers." * bool(made),
        f"Its source does not say who or what wrote {len(samples) - len(made):,}."
        * (len(made) < len(samples)),
        f"In review, people accepted {verdicts['accept']:,} and edited {verdicts['edit']:,}.",
        f"{estimated:,} were written from a claim whose share in each culture is a model's estimate."
        * bool(estimated),
    ]
    settings = [f"- {_code(build)}: {_code(dict(values))}" for build, values in builds.items()]
    sections = [
        "\n".join(["---", *(f"{key}: {json.dumps(value)}" for key, value in metadata.items()), "---"]),
        f"# {_code(name)}",
        f"{len(examples):,} rows in the {_code(form)} format, from caredio-graph {version('caredio-graph')}.",
        " ".join(filter(None, origin)),
        "\n".join(f"- {fact}: {value}" for fact, value in facts.items() if value),
        "## Settings",
        "\n".join(settings) or "The workspace has no record of the settings that made these rows.",
        _LIMITS,
    ]
    return "\n\n".join(sections)
