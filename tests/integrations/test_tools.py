import json

import pytest
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from caredio_graph import CultureStore, create_tools

QUESTION = "Should diners tip waiters?"
ARGUMENTS = {
    "look_up_exemplars": {"culture": "Japan", "question": QUESTION},
    "score_answer": {"culture": "Japan", "question": QUESTION, "answer": "We never do."},
    "compare_cultures": {"cultures": ["Japan", "India", "Mexico"], "question": QUESTION},
    "optimize_question": {"culture": "Japan", "question": QUESTION},
}


@pytest.fixture
def tools(scripted, stocked):
    return {tool.name: tool for tool in create_tools(scripted(), **stocked)}


class EachTool:
    @pytest.fixture(autouse=True, params=ARGUMENTS)
    def _choose(self, request, tools):
        self.chosen = tools[request.param]

    tool_constructor = property(lambda self: self.chosen)
    tool_invoke_params_example = property(lambda self: ARGUMENTS[self.chosen.name])


class TestStandardUnit(EachTool, ToolsUnitTests):
    pass


class TestStandardIntegration(EachTool, ToolsIntegrationTests):
    pass


def test_each_tool_answers_and_none_stores(tools, stocked):
    said = {name: tool.invoke(ARGUMENTS[name]) for name, tool in tools.items()}
    assert "never tip" in said["look_up_exemplars"]
    assert json.loads(said["score_answer"])["verdict"] == "representative and distinctive"
    japan, india, mexico = said["compare_cultures"].split("## ")[1:]
    assert "never tip" in japan and "a tenth" in india and "A model's belief" in mexico
    assert json.loads(said["optimize_question"])["scores"]["total"] > 0
    assert len(CultureStore(**stocked).records("Japan")) == 2


def test_a_mistake_goes_back_to_the_agent(tools):
    assert "Did you mean Japan" in tools["look_up_exemplars"].invoke(
        {"culture": "Japn", "question": QUESTION}
    )
    assert "cultures" in tools["compare_cultures"].invoke({"cultures": ["Japan"], "question": QUESTION})
