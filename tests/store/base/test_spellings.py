import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.spellings import one_of
from aidememo_store.work.learning.values import RunStatus
from aidememo_store.work.tracking.values import FeatureStatus, ProgressStatus, StepState


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("complete", ProgressStatus.COMPLETED),
        ("completed", FeatureStatus.COMPLETE),
        (" Failure ", FeatureStatus.FAILED),
        ("In progress", FeatureStatus.IN_PROGRESS),
        ("passed", StepState.PASS),
        ("failed", StepState.FAIL),
    ],
)
def test_another_spelling_gives_the_declared_one(given, meant):
    assert one_of(list(type(meant)), given, "it") is meant


def test_a_run_ends_in_any_spelling():
    words = "succeeded", "success", "completed", "failed", "failure", "aborted", "abort"
    assert [*map(RunStatus.after, words)] == ["completed"] * 3 + ["failed"] * 2 + ["aborted"] * 2


@pytest.mark.parametrize("given", ["", "ok", "completed", "unsuccessful"])
def test_any_other_word_is_refused_with_the_choices(given):
    with pytest.raises(InvalidInput, match="outcome must be one of succeeded, failed, not"):
        one_of(("succeeded", "failed"), given, "outcome")
