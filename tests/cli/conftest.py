from dataclasses import dataclass

import pytest

from tagtalk.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return Run(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def tank_file(tmp_path):
    file = tmp_path / "tank.csv"
    rows = ["2024-03-01 00:00,1,10", "2024-03-01 01:00,2,Bad", "2024-03-02 00:00,7,30"]
    file.write_text("\n".join(["time,Level,Flow", *rows]))
    return file
