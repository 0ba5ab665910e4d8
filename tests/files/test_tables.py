import pytest

from caredio_graph.files import read_pairs, read_prompts, read_questions, read_topics
from caredio_graph.files.material import read_material
from caredio_graph.records import InputError
from caredio_graph.review.sheet import read_verdicts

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
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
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
        (f"```\n{CLEAN}Q,\n```", "line 6: the answer is empty"),
        ("question,answer\n", "holds no pairs"),
        ("", "holds no pairs"),
    ],
)
def test_a_fault_is_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(save("a.csv", text))


def test_a_tsv_file_may_quote_nothing(save):
    path = save("a.tsv", 'question\tanswer\n"Face" means what?\t"Dignity"\nHow tall?\t6" more\n')
    assert [list(pair.values()) for pair in read_pairs(path)] == [
        ['"Face" means what?', '"Dignity"'],
        ["How tall?", '6" more'],
    ]


def test_words_in_a_name_may_be_joined_in_any_way(save):
    for name in ("Prompt Question", "prompt-question", "ＰＲＯＭＰＴ_question"):
        assert read_prompts(save("a.csv", f"{name},_id,id\nWhy?,x,7\n")) == [
            {"question": "Why?", "_id": "x", "id": "7"}
        ]


def test_a_review_sheets_headings_survive_retyping(save):
    header = 'ID,"Verdict （accept, edit or reject）",Consensus (1 5: How Widely Shared)'
    [(_, verdict)] = read_verdicts(save("a.csv", f"{header}\nid-7,Accept,4\n"))
    assert (verdict.id, verdict.verdict, verdict.consensus) == ("7", "accept", 4)


@pytest.mark.parametrize(
    ("column", "cell", "number"),
    [
        *(("count", cell, 12_500) for cell in ("12,500", "12 500", "12\u202f500", "12'500", "12500.0")),
        ("votes", "1.250.000", 1_250_000),
        ("votes", "1,25,000", 125_000),
        ("share", "0,615", 0.615),
        ("percent", "61,500", 0.615),
        ("Share (%)", "61.5", 0.615),
    ],
)
def test_a_surveys_number_is_read_as_it_was_meant(save, column, cell, number):
    [entry] = read_material(save("a.csv", f"question;answer;{column}\nQ;A;{cell}\n"))
    assert entry.support == number


def test_a_count_that_could_be_two_numbers_is_refused(save):
    with pytest.raises(InputError, match=r"line 2: the count '12\.500' may have a decimal point"):
        read_material(save("a.csv", "question;answer;count\nQ;A;12.500\n"))
