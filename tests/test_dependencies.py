"""What an install asks for on systems that ONNX Runtime has no wheel for."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[1]
UV = sys.executable, "-m", "uv"
# The build's own metadata, on a system that accepts only one platform's wheels.
METADATA = """
import sys, packaging.tags
packaging.tags.platform_tags = lambda: sys.argv[1:]
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
print(*ProjectMetadata(".", PluginManager()).core.dependencies, sep="\\n")
"""


def output_of(*command, **options):
    return subprocess.check_output(command, cwd=CHECKOUT, text=True, **options)


@pytest.mark.parametrize(
    ("tag", "target", "python", "has_onnxruntime"),
    [
        ("manylinux_2_28_x86_64", "x86_64-manylinux_2_28", "3.11", True),
        ("win_amd64", "x86_64-pc-windows-msvc", "3.14", True),
        ("macosx_13_0_arm64", "aarch64-apple-darwin", "3.13", True),
        ("macosx_13_0_x86_64", "x86_64-apple-darwin", "3.13", True),
        ("macosx_13_0_x86_64", "x86_64-apple-darwin", "3.14", False),
        ("musllinux_1_2_x86_64", "x86_64-unknown-linux-musl", "3.13", False),
        ("manylinux_2_28_x86_64", "x86_64-manylinux_2_28", "3.15", False),
    ],
)
def test_every_dependency_has_a_wheel(tag, target, python, has_onnxruntime):
    with_hatchling = "run", "-q", "--no-project", f"--python={sys.executable}", "--with=hatchling"
    wanted = output_of(*UV, *with_hatchling, "python", "-c", METADATA, tag)
    system = f"--python-platform={target}", f"--python-version={python}"
    found = output_of(
        *UV, "pip", "compile", "-q", "--only-binary=:all:", *system, "-", input=wanted
    )
    assert ("onnxruntime==" in found) == has_onnxruntime
