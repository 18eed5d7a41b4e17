import pytest

from tests.helpers.support import AIDEMEMO
from tests.story.story import play


@pytest.mark.parametrize("transport", ["http", "stdio"])
async def test_a_person_returns_what_an_agent_hands_off(transport):
    await play(AIDEMEMO, transport)
