import pytest

from aidememo_agent import CLIENT_ERRORS, Memory


def test_the_sdk_records_and_reads_activity(store):
    with Memory.open(store_path=store.location, source_id="shop") as memory:
        activity = memory.activity
        for at in "2025-03-01", "2025-03-02":
            assert activity.record("ship", "Bump it all", files=["a.py"], at=at)["added"]
        assert [day["date"] for day in activity.days("2025-01-01")] == ["2025-03-02", "2025-03-01"]
        assert activity.events(limit=1)[0]["detail"]["files"] == ["a.py"]
        assert activity.rollups("year") == [activity.summary("year")]
        assert activity.patterns("archived")[0]["days"] == 2
        assert (activity.refresh(), activity.status()["months"]) == ({"events": 0, "days": 0}, 1)
        with pytest.raises(CLIENT_ERRORS, match="kind must be"):
            activity.record("approval", tool="Bash")
