import re
from pathlib import Path

from caredio_graph import Settings

ROOT = Path(__file__).parents[1]


def test_the_python_examples_run(remote, monkeypatch, capsys):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/graphs.md").read_text("utf-8"), re.DOTALL
    ):
        exec(example, {})
    assert "representativeness=" in capsys.readouterr().out


def test_every_setting_is_documented():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(Settings.model_fields)
