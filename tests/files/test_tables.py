import pytest

from caredio_graph.files import read_pairs, read_questions, read_topics
from caredio_graph.records import InputError

CLEAN = 'question,answer\n"Tip, or not?","No.\nSay ""merci"" at the café."\nRetire when?,65\n'
PAIRS = [
    {"question": "Tip, or not?", "answer": 'No.\nSay "merci" at the café.'},
    {"question": "Retire when?", "answer": "65"},
]
SEMICOLONS = 'question;answer\nTip, or not?;"No.\nSay ""merci"" at the café."\nRetire when?;65\n'
SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "empty rows": "\n,\n" + CLEAN.replace("Retire", ",,\n  \nRetire") + ",\n\n",
    "title": "Survey, spring; draft\n\n" + SEMICOLONS,
    "padded header": CLEAN.replace("question,answer", ' Question , "ANSWER"'),
    "other names": CLEAN.replace("question,answer", "Prompt,Response"),
    "unnamed empty columns": CLEAN.replace("answer", "answer,,").replace("65", "65,,"),
    "header repeated": CLEAN.replace("Retire", "\ufeffquestion,answer\nRetire"),
}


@pytest.mark.parametrize("name", ["a.csv", "a.TSV", "a.txt"])
@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(save, form, name):
    assert read_pairs(save(name, SAVED[form])) == PAIRS


def test_known_columns_are_renamed_and_the_rest_pass_through(save):
    text = ",ID,Topic,Country,Contrast,Question,Answer,Name\n"
    text += '0,007,food,Japan,"China, Korea",Q,A,Aiko\n1,,,,,Q,A\n'
    assert read_pairs(save("a.csv", text)) == [
        {
            "question": "Q",
            "answer": "A",
            "id": "007",
            "topic": "food",
            "culture": "Japan",
            "contrasts": ["China", "Korea"],
            "Name": "Aiko",
            "column 1": "0",
        },
        {"question": "Q", "answer": "A", "Name": "", "column 1": "1"},
    ]


def test_a_list_written_into_a_cell_gives_its_contrasts(save):
    [pair] = read_pairs(save("a.tsv", "question\tanswer\tcontrasts\nQ\tA\t['Ghana', \"Côte d'Ivoire\"]\n"))
    assert pair["contrasts"] == ["Ghana", "Côte d'Ivoire"]


def test_the_plainest_name_wins_and_the_other_column_is_kept(save):
    text = "prompt,question,answer,country,culture\nP,Q,A,Spain,Basque\n"
    assert read_pairs(save("a.csv", text)) == [
        {"question": "Q", "answer": "A", "culture": "Basque", "prompt": "P", "country": "Spain"}
    ]


def test_in_one_column_a_comma_is_text(save):
    path = save("a.csv", 'Questions\nTea, or coffee; why?\n"Bow, or wave?"\n')
    assert read_questions(path) == ["Tea, or coffee; why?", "Bow, or wave?"]


def test_a_title_that_is_a_column_name_is_not_the_header(save):
    assert read_questions(save("a.csv", "Questions,\n\nid,question\n1,Why?\n")) == ["Why?"]


@pytest.mark.parametrize("name", ["topic", "Name", "SUBJECT"])
def test_topic_columns(save, name):
    assert read_topics(save("a.csv", f"id,{name}\n1,weddings\n")) == ["weddings"]


def test_items_above_a_topic_called_name_are_not_taken_for_a_title(save):
    with pytest.raises(InputError, match="no header"):
        read_topics(save("a.csv", "food\nname\nweddings\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Only a question\n", "a.csv, line 5: the answer is empty"),
        ("sep=,\nTitle\n\n" + CLEAN + " ,A\n", "line 8: the question is empty"),
        (CLEAN + "Tea, or coffee?,Tea\n", "line 5: has more cells than the header's 2"),
        (CLEAN + 'Q,"open\nQ,A\n', "line 5: a quote is not closed"),
        (CLEAN + 'Q,"open\nQ,"A"\n', "line 5: a quote is not closed"),
        ("question,answer,answer\nQ,A,B\n", "line 1: two columns are called 'answer'"),
        ("question,answer,Answer\nQ,A,B\n", "both 'answer' and 'Answer'"),
        ("question,reply\nQ,A\n", "no header with 'question'.* and 'answer'"),
        ("question,answer\n", "holds no pairs"),
        ("", "holds no pairs"),
    ],
)
def test_a_fault_is_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(save("a.csv", text))
