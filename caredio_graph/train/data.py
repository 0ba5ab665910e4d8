"""Which examples an export or a training run takes, and under what system prompt."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from caredio_graph.cultures import resolve_culture
from caredio_graph.files import read_profiles
from caredio_graph.files.examples import Example, read_examples
from caredio_graph.integrations.prompts import ROLES, voice_of
from caredio_graph.records import InputError, Sample, Voice, brief_id
from caredio_graph.settings import Settings
from caredio_graph.train.preferences import with_worse
from caredio_graph.train.sources import Sources


@dataclass(frozen=True)
class Selection:
    data: Path | None
    cultures: Sequence[str]
    role_play: bool
    system: str
    brief: str

    @classmethod
    def of(
        cls, data: str | Path | None, cultures: Sequence[str], role_play: bool, system: str, brief: str
    ) -> Self:
        if role_play and system:
            raise InputError("Give --role-play or --system, not both.")
        path = Path(data).expanduser() if data else None
        return cls(
            path, [cultures] if isinstance(cultures, str) else cultures, role_play, system, brief.strip()
        )


def _voice(sample: Sample) -> Voice:
    """Replies of format 1 name no voice, and are an assistant's."""
    return "assistant" if sample.brief or sample.approved else sample.voice


class Data:
    """The selected examples, each once, as their reviewers left them."""

    def __init__(self, selection: Selection, settings: Settings) -> None:
        profiles = read_profiles(settings.profiles)
        self._culture = cache(lambda name: resolve_culture(name, profiles))
        self._name = cache(self._usual_name)
        self._selection, self._workspace, self._voice = selection, settings.workspace, settings.voice
        self.sources = Sources(settings)
        self.notes: list[str] = []
        """What the user should know about the selection."""
        prompted = [replace(each, system=self._system(each)) for each in self._selected()]
        unique = {(e.sample.culture, e.system, e.sample.text, e.worse): e for e in prompted}
        self.examples = list(unique.values())
        if len({e.sample.culture for e in self.examples if not e.system} - {""}) > 1:
            self.notes.append(
                "Several cultures share one prompt, so a model trained on them learns a blend. Add "
                "--role-play, or choose one with --culture."
            )
        built = {(e.system, _voice(e.sample)) for e in self.examples if e.sample.starting_question}
        if len(built) > len(dict(built)):
            self.notes.append(
                "Some samples speak as an assistant and some as a member of the culture, under one prompt. "
                "Add --role-play to give each its own, or name one dataset's file."
            )
        if failed := sum("origin" in e.other and bool(e.other.get("rejected")) for e in self.examples):
            self.notes.append(
                f"{failed:,} pairs were rejected by `caredio score`, and are taken all the same."
            )
        if not selection.brief and (replies := sum(bool(e.sample.brief) for e in self.examples)):
            self.notes.append(
                f"{replies:,} samples are an assistant's replies, and state facts from its brief. To take "
                "only those, with the brief as their system prompt, add --brief FILE."
            )

    @staticmethod
    def answers(examples: Sequence[Example]) -> list[Example]:
        """Without their worse answers. A file may pair one answer with several."""
        plain = (replace(example, worse="", worse_because="") for example in examples)
        return list({(e.sample.culture, e.system, e.sample.text): e for e in plain}.values())

    def preferences(self, examples: Sequence[Example]) -> list[Example]:
        if not (paired := with_worse(examples, self.sources)):
            raise InputError(
                "No sample has an answer to the same question that is clearly worse. Take the samples from "
                "the workspace or the file that `caredio build` wrote, or use SFT."
            )
        if unpaired := len(examples) - len(paired):
            self.notes.append(f"Left out {unpaired:,} samples that have no clearly worse answer.")
        return paired

    def _usual_name(self, name: str) -> str:
        with suppress(InputError):  # a group whose profile is not at hand goes by the name it has
            return self._culture(name).name
        return name

    def _read(self) -> list[Example]:
        if not (path := self._selection.data):
            if not any(datasets := self.sources.datasets.values()):
                raise InputError(
                    f"The workspace {self._workspace} has no finished dataset. Run `caredio build`, or "
                    "name a file or another --workspace."
                )
            return [Example(sample) for samples in datasets for sample in samples]
        [only] = given if len(given := self._selection.cultures) == 1 else [""]
        examples = read_examples(path)
        for example in examples:
            sample = example.sample
            sample.culture = self._name(sample.culture or only)
            # A built sample that names no voice is from before there were two, and is a member's.
            if "voice" not in sample.model_fields_set and not sample.starting_question:
                sample.voice = voice_of(example.system) or self._voice
        return examples

    def _reviewed(self, example: Example) -> Example:
        sample = self.sources.reviewed(example.sample)
        same = sample.question == example.sample.question
        return replace(example, sample=sample, worse=example.worse if same else "")

    def _selected(self) -> list[Example]:
        every = [self._reviewed(example) for example in self._read()]
        if not (examples := [example for example in every if not example.sample.rejected]):
            raise InputError("Every sample was rejected in review. Build more.")
        if rejected := len(every) - len(examples):
            self.notes.append(f"Left out {rejected:,} samples that were rejected in review.")
        if brief := brief_id(self._selection.brief):
            # A file that names no brief is taken for this one's.
            own = [e for e in examples if e.sample.brief == brief]
            named = not self._selection.data or any(e.sample.brief for e in examples)
            if not (examples := own if named else examples):
                raise InputError("No sample was built from this brief. Give the file as it was in the build.")
        if not (specs := self._selection.cultures):
            return examples
        for spec in specs:
            if not any(self._is_of(example.sample, spec) for example in examples):
                there = ", ".join(sorted({example.sample.culture for example in examples} - {""})) or "none"
                raise InputError(f"There is no sample of {spec}. The cultures that have some: {there}.")
        return [e for e in examples if any(self._is_of(e.sample, spec) for spec in specs)]

    def _is_of(self, sample: Sample, spec: str) -> bool:
        if self._name(spec).casefold() != sample.culture.casefold():
            return False
        return ":" not in spec or sample.language in ("", self._culture(spec).language)

    def _system(self, example: Example) -> str:
        selection, sample = self._selection, example.sample
        if not sample.culture and (selection.role_play or "{culture}" in selection.system):
            raise InputError("The system prompt needs a culture, and a row has none. Name it with --culture.")
        role = selection.system.replace("{culture}", sample.culture)
        if selection.role_play:
            people = self._culture(sample.culture).people
            role = ROLES["assistant" if selection.brief else _voice(sample)].format(people=people)
        return "\n\n".join(filter(None, (selection.brief, role))) or example.system
