from typer.testing import CliRunner

from caredio_graph.cli.commands import app


def test_the_command_sets_a_holdout_aside(remote):
    variables = {f"CAREDIO_{name.upper()}": str(value) for name, value in remote.items()}
    command = ["build", "Japan", "--samples", "1", "--rounds", "1", "--holdout", "2"]
    result = CliRunner().invoke(app, command, env=variables)
    assert result.exit_code == 0
    [held] = remote["workspace"].glob("holdout/*.jsonl")
    assert len(held.read_bytes().splitlines()) == 2
    assert str(held) in result.stderr
