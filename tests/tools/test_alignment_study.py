"""The study's table. Its stages need a real model, and are the product's own functions."""

from caredio_graph.evaluate import summing
from caredio_graph.evaluate.results import Answer, Evaluation
from tools.studies.alignment import table


def test_each_gain_is_over_the_condition_that_it_names():
    right = {"none": 10, "role-play": 20, "exemplars": 20, "adapter plain": 16, "adapter ours": 40}
    answers = {
        name: [
            Answer(condition=name, culture="Japan", question=f"Q{n}", reply="", score=n < count)
            for n in range(40)
        ]
        for name, count in right.items()
    }
    found = Evaluation(benchmark="b", model="m", score=1, n=40, conditions=summing.conditions(answers, 0))
    lines = table(found, [answer for given in answers.values() for answer in given])
    rows = {cells[0]: cells[1:] for line in lines if (cells := [c.strip() for c in line.split("|")[1:-1]])}
    assert rows["none"][0].startswith("25.0") and rows["none"][2].startswith("-25.0")
    assert rows["exemplars"][2:] == ["+0.0 (+0.0 to +0.0)", "0.0"]
    assert rows["LoRA on role-play answers"][2].startswith("-10.0")
    assert rows["LoRA on our data, over LoRA on role-play answers"][2].startswith("+60.0")
    # Half of 40 items differ, so the standard error is 7.9 points, and 2.8 of those are detectable.
    gain, detectable = rows["LoRA on our data"][2:]
    assert gain.startswith("+50.0") and 20 < float(detectable) < 24
