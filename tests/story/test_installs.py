import subprocess
import sys
from pathlib import Path

import pytest

from tests.story.story import play
from tests.terminal import Terminal

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


# Installed before a test's throw-away home is set, so that pip keeps its configuration and cache.
@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-w", "-o", folder, CHECKOUT], check=True)
        [package] = folder.glob("*.whl")
    else:
        package = f"git+{CHECKOUT.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "-q", "-c", CHECKOUT / "constraints.txt"]
    subprocess.run([*pip, package], cwd=folder, check=True)
    return str(folder / "venv/bin/aidememo")


async def test_a_clean_install_runs_the_story_and_the_demo(installed, monkeypatch, tmp_path):
    for transport in ("http", "stdio"):
        monkeypatch.setenv("HOME", str(tmp_path / transport))
        await play(installed, transport)
    with Terminal([installed, "demo"]) as person:
        person.sees("Fix Redis timeouts", "Checkout errors after the deploy")
        person.send("q")
        assert person.exit_code() == 0
