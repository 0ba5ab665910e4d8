import csv
import io
import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from caredio_graph.files import read_pairs, read_questions
from caredio_graph.records import InputError

# Each example overwrites the one file, so sharing a folder between them is safe.
quick = settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))

characters = st.sampled_from(",;\t|\"'\n \\{}[]\u2028") | st.characters(exclude_categories=["Cs", "Cc"])
texts = st.text(characters, min_size=1, max_size=20).map(str.strip).filter(bool)
pairs = st.lists(
    st.fixed_dictionaries({"question": texts, "answer": texts, "note": texts}), min_size=1, max_size=4
)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


@quick
@given(pairs, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), encodings)
def test_tables(save, rows, separator, quoting, encoding):
    writer = csv.DictWriter(buffer := io.StringIO(), list(rows[0]), delimiter=separator, quoting=quoting)
    writer.writeheader()
    writer.writerows(rows)
    assert read_pairs(save("a.csv", buffer.getvalue(), encoding)) == rows


@quick
@given(pairs, st.booleans(), encodings)
def test_json(save, rows, escaped, encoding):
    lines = "\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows)
    for text in (lines, json.dumps(rows, ensure_ascii=escaped), json.dumps({"data": rows}, indent=1)):
        assert read_pairs(save("a.json", text, encoding)) == rows


pieces = st.sampled_from(['"question"', "question", '"messages"', "null", "1", *'[]{}:,;"\n\t é'])


@quick
@given(st.binary(max_size=40) | st.lists(pieces, max_size=12).map("".join))
def test_any_content_gives_questions_or_a_message(save, content):
    for name in ("a.csv", "a.json", "a.txt", "a.xlsx"):
        try:
            questions = read_questions(save(name, content))
        except InputError as error:
            assert name in str(error)
        else:
            assert questions and all(text and text == text.strip() for text in questions)
