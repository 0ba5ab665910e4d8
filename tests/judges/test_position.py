import math

from langchain_core.messages import AIMessage

from caredio_graph import create_scorer


def test_a_liking_for_the_first_and_last_option_earns_no_distinctiveness(scripted, offline):
    top = [
        {"token": letter, "logprob": math.log(p)}
        for letter, p in zip("ABCD", (0.45, 0.05, 0.05, 0.45), strict=True)
    ]
    model = scripted(
        origin=AIMessage("A", response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})
    )
    request = {"culture": "Japan", "pairs": [{"question": "What do you bring?", "answer": "We bring tea."}]}
    [pair] = create_scorer(model, **offline).invoke(request)["scored"]
    assert abs(pair.scores.distinctiveness) < 1e-9
