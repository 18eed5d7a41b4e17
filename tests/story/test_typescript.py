import json
import os
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.helpers.support import AIDEMEMO
from tests.story.story import play

pytestmark = pytest.mark.interop


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node") / "agent"
    shutil.copytree(Path(__file__).with_name("typescript"), folder)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    return folder / "agent.js"


@pytest.mark.parametrize("transport", ["http", "stdio"])
async def test_the_story_with_the_typescript_sdk(script, transport):
    @asynccontextmanager
    async def agent(server):
        env = {**os.environ, "SERVER": json.dumps(server)}
        with subprocess.Popen(
            ["node", script], stdin=PIPE, stdout=PIPE, text=True, env=env
        ) as node:

            async def call(tool, **arguments):
                request = {"name": f"aidememo_{tool}", "arguments": arguments}
                print(json.dumps(request), file=node.stdin, flush=True)
                result = json.loads(node.stdout.readline())
                assert not result.get("isError"), result
                return json.loads(result["content"][0]["text"])

            yield call
        assert node.returncode == 0

    await play(AIDEMEMO, transport, agent)
