import time

import pytest

from tests.tui.scenes import SCENES


def _case(name):
    is_a_variant = name.startswith(("light-", "empty-", "narrow-")) and not name.endswith("-home")
    return pytest.param(name, marks=[pytest.mark.slow] * is_a_variant)


@pytest.mark.parametrize("name", [_case(name) for name in SCENES])
def test_looks_as_it_did(name, snap_compare, tmp_path, monkeypatch):
    time.tzset()
    scene = SCENES[name]
    if scene.colourless:
        monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(scene.app(tmp_path), terminal_size=scene.size, run_before=scene.play)
