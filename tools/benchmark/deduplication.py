"""How the time and memory of deduplication grow, and how many duplicates its index misses.

No embedding model runs. The prompts are drawn from the word pairs of a file's, and a prompt's vector
is a sum over its words, so that vectors and fingerprints agree as they do in real text.
"""

import json
import random
import time
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from caredio_graph.curate.comparing import compared, duplicates
from caredio_graph.curate.state import GivenPrompt
from caredio_graph.files import read_prompts
from caredio_graph.scoring.likeness import (
    DISTANCE,
    LEAK_SIMILARITY,
    Texts,
    alike_pairs,
    exact_originals,
    families,
    nearest_alike,
)
from caredio_graph.scoring.objective import Vectors, unit
from tools.benchmark.memory import peak_mb

_COPIES = 0.1
_BENCHMARK = 5_000


def _texts(source: list[str], count: int, rng: random.Random) -> list[str]:
    """A tenth are copies of an earlier one, with up to a fifth of the words changed."""
    following = defaultdict(list)
    for text in source:
        for word, after in pairwise(["", *text.split(), ""]):
            following[word].append(after)
    vocabulary, texts = list(following), list[str]()
    while len(texts) < count:
        if texts and rng.random() < _COPIES:
            changed = rng.uniform(0, 0.2)
            words = [
                rng.choice(vocabulary) if rng.random() < changed else w for w in rng.choice(texts).split()
            ]
        else:
            words = [rng.choice(following[""])]
            while words[-1] and len(words) < 150:
                words.append(rng.choice(following[words[-1]]))
        texts += filter(None, [" ".join(words).strip()])
    return texts


def _vectors(texts: list[str], seed: int) -> Vectors:
    words = {word: n for n, word in enumerate(dict.fromkeys(w for text in texts for w in text.split()))}
    directions = np.random.default_rng(seed).standard_normal((len(words), 384), dtype=np.float32)
    vectors = np.empty((len(texts), 384), np.float32)
    for row, text in enumerate(texts):
        vectors[row] = unit(directions[[words[word] for word in text.split()]].sum(axis=0))
    return vectors


def _all_pairs(texts: Texts) -> dict[str, float]:
    """CPU seconds to find the families and recount across 80/10/10, and to check against a benchmark."""
    tenth, started = len(texts) // 10, time.process_time()
    families(texts)
    for two in combinations((texts[:tenth], texts[tenth : 2 * tenth], texts[2 * tenth :]), 2):
        sum(len(rows) for rows, _, _ in alike_pairs(*two))
    between = time.process_time()
    nearest_alike(texts, texts[:_BENCHMARK])
    ended = time.process_time()
    return {"split_seconds": round(between - started, 1), "leakage_seconds": round(ended - between, 1)}


def main(
    source: Annotated[Path, typer.Argument(help="Prompts to draw words from.")],
    prompts: int = 30_000,
    subset: Annotated[int, typer.Option(help="Compare the first so many with brute force.")] = 30_000,
    similarity: float = 0.95,
    split: Annotated[bool, typer.Option(help="Also time a split's comparisons and a leakage check.")] = False,
    seed: int = 0,
) -> None:
    texts = _texts([row["question"] for row in read_prompts(source)], prompts, random.Random(seed))
    given, vectors = [GivenPrompt(question=text) for text in texts], _vectors(texts, seed)
    wall, cpu = time.perf_counter(), time.process_time()
    features = compared(given, vectors, similarity, DISTANCE)
    found = duplicates(features)
    figures = {
        "prompts": prompts,
        "mean_characters": round(sum(map(len, texts)) / prompts),
        "wall_seconds": round(time.perf_counter() - wall, 1),
        "cpu_seconds": round(time.process_time() - cpu, 1),
        "peak_memory_mb": round(peak_mb()),
        "duplicates": len(found),
    }
    if split:
        figures |= _all_pairs(replace(features.texts, similarity=LEAK_SIMILARITY))
    # A row's verdict depends on earlier rows alone, so the first rows can be checked by themselves.
    exact = {row for row, first in enumerate(exact_originals(features.texts[:subset])) if first != row}
    exact |= {row for row, first in enumerate(features.repeats[:subset]) if first != row}
    ours = {row for row in found if row < subset}
    print(
        json.dumps(
            figures | {"brute_force": len(exact), "missed": len(exact - ours), "extra": len(ours - exact)}
        )
    )


if __name__ == "__main__":
    typer.run(main)
