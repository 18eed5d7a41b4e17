import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.listing import scope_for, select_newest
from aidememo_store.memory.facts.values import FactFilter


@pytest.mark.sqlite_only
@pytest.mark.parametrize("source_id", ["shop", None])
@pytest.mark.parametrize(
    ("where", "index"),
    [
        (FactFilter(actors=("codex",)), "by_actor_id"),
        (FactFilter(actors=("codex", "claude")), "by_actor_id"),
        (FactFilter(actors=("codex",), user="ann"), "by_user_id"),
        (FactFilter(kinds=("gotcha",)), "by_kind"),
        (FactFilter(min_confidence=0.8), "confident"),
    ],
)
def test_a_filter_that_few_facts_may_pass_has_an_index(store, source_id, where, index):
    with store._db.read() as tx:
        statement = select_newest(scope_for(tx, Caller(source_id, "codex"), where))
        sql, parameters = statement.compiled(tx._dialect)
        plan = tx._cursor.execute(f"EXPLAIN QUERY PLAN {sql}", [value for _, value in parameters])
        words = {word for *_, step in plan for word in step.split()}
    assert f"am_facts_{index}{'' if source_id else '_anywhere'}" in words
