import subprocess
import sys

import pytest

from detector.cli import main
from support import run


@pytest.mark.parametrize("command", main.commands)
def test_every_commands_help_has_an_example(command):
    assert f"Example:\n    detector {command} " in run(command, "--help").stdout


def test_the_commands_import_nothing_heavy_until_they_run():
    code = "import sys, detector.cli; print(sorted({'torch', 'numpy', 'pydantic', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
