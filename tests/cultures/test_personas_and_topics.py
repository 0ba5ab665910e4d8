from collections import Counter

import pytest

from caredio_graph.cultures import (
    Culture,
    builtin_cultures,
    builtin_topics,
    mask_names,
    panel,
    resolve_culture,
)
from caredio_graph.records import InputError


def test_a_panel_has_the_papers_make_up_and_varied_prefixes():
    japan = resolve_culture("Japan")
    kinds = [persona.kind for persona in panel(japan)]
    assert Counter(kinds) == {"resident": 9, "expert": 3, "researcher": 3}
    assert kinds[:4] == ["resident", "expert", "resident", "researcher"]
    assert panel(japan, 40)[:15] == panel(japan)


def test_descriptions_are_short_distinct_and_do_not_name_the_culture(all_countries, yoruba, quebec):
    wordy = Culture(key="abc", name="Abc", people="Abc people", regions=("far " * 9 + "hills", "Abc City"))
    for culture in [*all_countries, yoruba, quebec, wordy]:
        descriptions = {persona.description for persona in panel(culture, 30)}
        assert len(descriptions) == 30
        assert all(len(text.split()) <= 16 and culture.name not in text for text in descriptions)


@pytest.mark.parametrize("culture", builtin_cultures(), ids=lambda culture: culture.key)
def test_residents_come_from_every_region_and_religion(culture):
    residents = [persona.description for persona in panel(culture) if persona.kind == "resident"]
    for resident, region, religion in zip(residents, culture.regions, culture.religions, strict=True):
        assert region.removeprefix("the ") in resident
        assert religion.replace("no religion", "non-religious") in resident


def test_a_city_state_has_no_farmers():
    assert not any(
        "rural" in p.description or "farmer" in p.description for p in panel(resolve_culture("sg"))
    )


def test_an_empty_panel_is_refused():
    with pytest.raises(InputError, match="at least one"):
        panel(resolve_culture("Japan"), 0)


def test_topics_cover_the_four_sources():
    groups = Counter(topic.group for topic in builtin_topics())
    assert (groups["values"], groups["dimensions"]) == (10, 6)
    assert groups["norms"] >= 40 and groups["attitudes"] >= 12
    assert len({topic.name for topic in builtin_topics()}) == groups.total() >= 72


def test_hints_are_short_and_name_no_culture():
    for topic in builtin_topics():
        text = f"{topic.name}: {topic.hint}"
        assert 0 < len(topic.hint.split()) <= 14
        assert mask_names(text, builtin_cultures()) == text
