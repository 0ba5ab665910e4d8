import gc
import json

import pytest

from caredio_graph.files import culture_check, read_pairs, read_profiles, read_taxonomy
from caredio_graph.files.material import read_material
from caredio_graph.records import InputError
from caredio_graph.review.sheet import read_verdicts

SAMI = {"name": "Sámi", "contrasts": ["Norway", "Finland"], "own_languages": ["se"]}
TOML = 'name = "Sámi"\ncontrasts = ["Norway", "Finland"]\nown_languages = ["se"]\n'


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.toml", TOML, "utf-8-sig"),
        ("a.toml", TOML, "utf-16"),
        ("a.toml.txt", TOML.replace("\n", "\r\n"), "cp1252"),
        ("a.toml", TOML.replace("name", "Name"), "utf-8"),
        ("a.json", json.dumps(SAMI), "utf-8"),
        ("a.json", json.dumps({"cultures": [SAMI | {"people": None}]}), "utf-8"),
        ("a.jsonl", json.dumps(SAMI), "utf-8"),
        ("a.csv", 'NAME,Contrasts,Own languages,People\nSámi,"Norway, Finland",se,\n', "utf-8"),
        ("a.tsv", "name\tcontrasts\town_languages\nSámi\tNorway、Finland\tse\n", "utf-8"),
    ],
)
def test_a_profile_reads_the_same_in_every_form(save, name, text, encoding):
    [sami] = read_profiles([save(name, text, encoding)])
    assert (sami.name, sami.contrasts, sami.own_languages) == ("Sámi", ("Norway", "Finland"), ("se",))
    assert sami.people == "Sámi people"


def test_a_table_holds_a_culture_a_row(save):
    path = save("a.csv", "name,contrasts\nIgbo,Yoruba\nYoruba,Igbo\n")
    assert [c.name for c in read_profiles([path, save("a.toml", TOML)])] == ["Igbo", "Yoruba", "Sámi"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.toml", "name = ", "a.toml: is not valid TOML"),
        ("a.toml", "name = " + "[" * 5_000, "nested more than"),
        ("a.toml", TOML + 'Name = "Igbo"', "both 'name' and 'Name'"),
        ("a.toml", "#" * (8 * 2**20 + 1), "limit of 8 MB"),
        ("a.json", '["Igbo"]', "must be an object"),
        ("a.json", '{"contrasts": ["Peru"], "cities": []}', "'name' is missing"),
        ("a.csv", "name,contrasts\nIgbo,Hausa\nAkan,\n", "a.csv, line 3: .*'contrasts' is missing"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_profile_is_explained(save, request, name, text, message):
    # Another test's finalizer would fail if it ran while the parser is at the recursion limit.
    gc.disable()
    request.addfinalizer(gc.enable)
    with pytest.raises(InputError, match=message):
        read_profiles([save(name, text)])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Domain,About,Intangible\nFood,meals,"Feasts, Fasts"\nWork,,\n'),
        (
            "a.json",
            '{"domains": [{"name": "Food", "about": "meals", "intangible": ["Feasts", "Fasts"]}, "Work"]}',
        ),
    ],
)
def test_a_taxonomy_may_be_rows(save, name, text):
    toml = '[[domains]]\nname = "Food"\nabout = "meals"\nintangible = ["Feasts", "Fasts"]\n'
    assert read_taxonomy(save(name, text)) == read_taxonomy(
        save("a.toml", f'{toml}[[domains]]\nname = "Work"')
    )


@pytest.mark.parametrize("read", [read_pairs, read_material, read_verdicts])
@pytest.mark.parametrize(("culture", "message"), [("Jpan", "Unknown culture 'Jpan'"), ("", "has no culture")])
def test_a_rows_culture_is_checked_at_its_line(save, read, culture, message):
    path = save("a.csv", f"id,verdict,question,answer,culture\n1,a,Q,A,Sámi\n\n2,a,Q,A,{culture}\n")
    with pytest.raises(InputError, match=f"a.csv, line 4: {message}"):
        read(path, culture_check([save("a.toml", TOML)]))


@pytest.mark.parametrize(("cells", "message"), [("zz,", "Unknown language"), ("ja,Chnia", "Unknown culture")])
def test_so_are_its_language_and_contrasts(save, cells, message):
    path = save("a.csv", f"question,answer,culture,Language,Contrasts\nQ,A,Japan,{cells}\n")
    with pytest.raises(InputError, match=f"line 2: {message}"):
        read_pairs(path, culture_check([]))


def test_contrasts_that_an_option_replaces_are_not_checked(save):
    path = save("a.csv", "question,answer,culture,contrasts\nQ,A,Japan,Chnia\n")
    assert read_pairs(path, culture_check([], contrasts=False))[0]["contrasts"] == ["Chnia"]
