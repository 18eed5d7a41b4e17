import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.support import AIDEMEMO

pytestmark = pytest.mark.interop


# Installed before a test's throw-away home is set, so that pip keeps its configuration and cache.
@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = "install", "-q", "--no-deps", "aidememo-agent-sdk==0.1.0"
    subprocess.run([folder / "bin/pip", *install], check=True)
    return folder / "bin/python"


@pytest.mark.parametrize("source", ["", "project:shop"])
def test_every_method_of_the_original_sdk_works_but_the_branch_ones(python, source, tmp_path):
    words = [python, "-I", Path(__file__).with_name("original_sdk_user.py"), tmp_path / "s", source]
    env = os.environ | {"PATH": str(Path(AIDEMEMO).parent)}
    never_called = subprocess.check_output(words, env=env, text=True).split()
    assert never_called == ["branch_merge", "branch_push"]
