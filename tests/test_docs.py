import re
from pathlib import Path

import pytest
from langchain.chat_models import init_chat_model

from caredio_graph import Settings

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: examples
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if (examples := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_python_examples_run(page, remote, monkeypatch, capsys, tmp_path):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {"model": init_chat_model(remote["model"], base_url=remote["base_url"])}
    for example in EXAMPLES[page]:
        exec(example, names)
        assert bool(capsys.readouterr().out.strip()) == ("print(" in example), example


def test_every_setting_is_documented():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(Settings.model_fields)
