"""Redraws screenshots/ from the demo: `make screenshots`."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import resvg_py

from tests.tui.scenes import SCENES

FOLDER = Path(__file__).parents[2] / "screenshots"
PUBLISHED = (
    *("home", "light-board", "narrow-canvas", "return", "totals"),
    *("review", "agents", "graph", "triage", "digests", "behaviors"),
)


async def shoot(name):
    scene = SCENES[name]
    with TemporaryDirectory() as folder:
        app = scene.app(Path(folder))
        async with app.run_test(size=scene.size) as pilot:
            await scene.play(pilot)
            svg = app.export_screenshot(title="aidememo").replace("Fira Code", "DejaVu Sans Mono")
    (FOLDER / f"{name}.png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    FOLDER.mkdir(exist_ok=True)
    for published in PUBLISHED:
        asyncio.run(shoot(published))
