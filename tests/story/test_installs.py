"""A few installs that cover each choice. `make installs` tries them all."""

import tarfile
import zipfile
from email import message_from_bytes

import pytest

from aidememo_store import __version__
from tests.story.installs import CHECKOUT, Install, build, find_python, install, output_of, use

pytestmark = pytest.mark.slow

SAMPLE = [
    Install("wheel", "pip", "3.11", "pinned"),
    Install("git", "pipx", "3.13", "newest"),
    Install("wheel", "uv", "3.11", "oldest"),
]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    return build(tmp_path_factory.mktemp("packages"))


# Installed before a test's throw-away home is set, so that pip keeps its configuration and cache.
@pytest.fixture(scope="module", params=SAMPLE, ids=str)
def commands(request, packages, tmp_path_factory):
    if not find_python(request.param.python):
        pytest.skip(f"needs Python {request.param.python}")
    return install(request.param, packages, tmp_path_factory.mktemp("installed"))


def committed(*folders):
    return output_of(
        "git", "-C", CHECKOUT, "ls-tree", "-r", "--name-only", "HEAD", *folders
    ).split()


async def test_a_clean_install_runs_the_story_and_the_demo(commands, model_folder, tmp_path):
    await use(commands, tmp_path / "user", model_folder)


def test_the_wheel_holds_every_file_of_the_five_packages_and_no_other(packages):
    inside = [name.partition("/")[2] for name in committed("store", "mcp_bridge", "themes")]
    with zipfile.ZipFile(packages["wheel"]) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert names == {*committed("aidememo_tui"), *inside}
    assert len([name for name in names if name.endswith("/py.typed")]) == 5


def test_the_wheel_says_what_it_is(packages):
    about = f"aidememo_tui-{__version__}.dist-info"
    with zipfile.ZipFile(packages["wheel"]) as wheel:
        metadata = message_from_bytes(wheel.read(f"{about}/METADATA"))
        assert wheel.read(f"{about}/licenses/LICENSE").startswith(b"MIT License")
    assert (metadata["License-Expression"], metadata["Requires-Python"]) == ("MIT", ">=3.11")
    for case in SAMPLE:
        assert f"Programming Language :: Python :: {case.python}" in metadata.get_all("Classifier")


def test_the_sdist_is_the_whole_repository(packages):
    with tarfile.open(packages["sdist"]) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names == {*committed(), "PKG-INFO"}
