"""Types the README and each guide into a real terminal, from top to bottom."""

import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.helpers.original import SAMPLE
from tests.helpers.postgres import free_port
from tests.helpers.terminal import Terminal
from tests.manual.pages import GUIDES, Page, name_of

pytestmark = pytest.mark.slow

# These build an environment. tests/story/test_installs.py does that.
NOT_TYPED = "make run", "make test", "pipx install"
SHORT_ID = r"[0-9][0-9A-Z]{5}"


def without_layout(text):
    return re.sub(r"[\s─]", "", text)


class Reader:
    """One shell. As a reader does, it uses the ids that it got in place of those shown."""

    def __init__(self, terminal, script, port):
        self._terminal, self._script, self._count = terminal, script, 0
        self._own = {"3000": str(port)}

    def follow(self, step):
        source = f"python <<'EOF'\n{step.source}EOF" if step.language == "python" else step.source
        output = self._type(self._adapted(source))
        if step.shown is not None:
            found = re.fullmatch(self._pattern(step.shown), without_layout(output))
            assert found, f"{step.source}\nprinted:\n{output}"
            self._own |= {name[1:]: value for name, value in found.groupdict().items()}

    def _adapted(self, text):
        return re.sub(rf"\b({SHORT_ID}|3000)\b", lambda one: self._own.get(one[0], one[0]), text)

    def _pattern(self, shown):
        """`…` is any text, and `…7K2M9Q` an id of which the reader keeps the end."""

        def wildcard(found):
            if not found[1] or found[1] in self._own.values():
                return f".*{found[1] or ''}"
            return rf"[0-9A-Z]{{20}}(?P<_{found[1]}>[0-9A-Z]{{6}})"

        return re.sub(f"…({SHORT_ID})?", wildcard, re.escape(without_layout(self._adapted(shown))))

    def _type(self, source):
        self._count += 1
        end, terminal = f"[step {self._count}: ", self._terminal
        self._script.write_text(f'clear\n{source}\nprintf "\\n{end}%s]" $?\n', encoding="utf-8")
        terminal.screen.reset()
        terminal.send("enter")
        terminal.until(lambda screen: end in screen or "? Help" in screen, source)
        if end not in terminal.text:
            terminal.send("q")
        terminal.until(lambda screen: re.search(rf"{re.escape(end)}\d+]", screen), source)
        output, _, status = terminal.text.partition(end)
        assert status.strip().startswith("0]"), f"{source}\nfailed:\n{output.strip()}"
        return output.strip()


@pytest.fixture
def reader(home, tmp_path):
    # The guides' port, and the workbench's, may be in use on this machine.
    (home / ".aidememo").mkdir()
    (home / ".aidememo/config.toml").write_text(f"[workbench]\nport = {free_port()}\n")
    path = os.pathsep.join((str(Path(sys.executable).parent), os.defpath))
    env = {"HOME": str(home), "PATH": path, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    script, loop = tmp_path / "step.sh", 'while read -r; do . "$0"; done'
    command = ["bash", "-c", loop, str(script)]
    with Terminal(command, (120, 100), env | {"AIDEMEMO_MODEL": "off"}, home) as terminal:
        yield Reader(terminal, script, free_port())
        # A guide that failed half-way may have left its server running.
        with suppress(ProcessLookupError):
            os.killpg(terminal.process.pid, signal.SIGKILL)


@pytest.mark.parametrize("guide", GUIDES, ids=name_of)
def test_a_guide_does_what_it_says(guide, reader, home):
    if guide.stem == "from-aidememo":
        (home / "_meta").mkdir()
        shutil.copy(SAMPLE, home / "_meta/wiki.sqlite")
    steps = [step for step in Page(guide).steps() if not step.source.startswith(NOT_TYPED)]
    assert steps
    for step in steps:
        reader.follow(step)
