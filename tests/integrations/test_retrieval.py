import pytest
from langchain_core.prompts import ChatPromptTemplate, FewShotChatMessagePromptTemplate
from langchain_tests.integration_tests import RetrieversIntegrationTests

from caredio_graph import CaredioError, CultureExampleSelector, CultureRetriever, CultureStore


class TestStandardRetriever(RetrieversIntegrationTests):
    @pytest.fixture(autouse=True)
    def _stock(self, offline):
        rows = [
            {"question": "Should diners tip waiters?", "answer": word} for word in ("No", "Never", "Rarely")
        ]
        CultureStore(**offline).add(rows, "Japan")
        self.keywords = offline

    retriever_constructor = property(lambda self: CultureRetriever)
    retriever_constructor_params = property(lambda self: {"culture": "Japan", **self.keywords})
    retriever_query_example = property(lambda self: "Should diners tip waiters?")


def test_a_call_may_name_its_culture_and_gets_only_what_is_relevant(stocked):
    retriever = CultureRetriever(culture="Japan", **stocked)
    [document] = retriever.invoke("Should diners tip waiters?", culture="India")
    assert document.metadata["answer"] == "Diners tip waiters a tenth."
    assert 0.35 < document.metadata["relevance"] <= 1
    assert retriever.invoke("Explain quantum tunnelling") == retriever.invoke(" ") == []
    assert retriever.invoke("Should diners tip waiters?", culture="Mexico") == []


def test_mistakes_are_named(stocked):
    with pytest.raises(CaredioError, match="needs a culture"):
        CultureRetriever(**stocked).invoke("Tips?")
    with pytest.raises(ValueError, match="workspce"):
        CultureRetriever(workspce="x")


async def test_the_selector_fills_a_few_shot_prompt(stocked):
    selector = CultureExampleSelector(**stocked)
    prompt = FewShotChatMessagePromptTemplate(
        example_selector=selector,
        example_prompt=ChatPromptTemplate([("human", "{question}"), ("ai", "{answer}")]),
        input_variables=["input", "culture"],
    )
    selector.add_example(
        {"question": "Should diners tip waiters?", "answer": "Yes {always}.", "culture": "US"}
    )
    for culture, answers in (
        ("US", ["Yes {always}."]),
        ("India", ["Diners tip waiters a tenth."]),
        (None, []),
    ):
        given = {"input": "Should diners tip waiters?", "culture": culture}
        for messages in (prompt.format_messages(**given), await prompt.aformat_messages(**given)):
            assert [message.text for message in messages[1::2]] == answers
