"""Gives the package its dependencies, without ONNX Runtime where that has no wheel.

It has no source distribution either, so requiring it there would fail the whole install.
Environment markers see neither the C library nor the version of macOS; a build sees both.
"""

import sys
from collections.abc import Collection
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

_PLATFORMS = {
    *("manylinux_2_28_x86_64", "manylinux_2_28_aarch64"),
    *("win_amd64", "win_arm64", "macosx_14_0_arm64"),
}
# Its last release for these is 1.23.
_UNTIL_PYTHON_3_13 = {"macosx_13_0_arm64", "macosx_13_0_x86_64"}


def has_onnxruntime(platforms: Collection[str], python: tuple[int, int]) -> bool:
    built_for = _PLATFORMS | (_UNTIL_PYTHON_3_13 if python <= (3, 13) else set())
    return not built_for.isdisjoint(platforms)


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        is_available = has_onnxruntime(list(platform_tags()), sys.version_info[:2])
        metadata["dependencies"] = [
            one for one in self.config["dependencies"] if is_available or "onnxruntime" not in one
        ]
