import pytest
from sqlalchemy import select

from aidememo_store.db.statements import among, listed
from aidememo_store.memory.facts.tables import facts
from tests.helpers.support import add


@pytest.mark.parametrize("method", ["run", "rows", "first", "value", "column", "mapping"])
def test_a_misspelt_bind_name_is_an_error(store, agent, method):
    ids = listed([add(store, agent, "Redis is the queue")])
    statement = select(*facts.c["id", "content"]).where(among(facts.c.id, "ids"))
    with store._db.read() as tx:
        assert [*tx.mapping(statement, ids=ids).values()] == ["Redis is the queue"]
        with pytest.raises(AssertionError, match="no bind parameter is named idz"):
            getattr(tx, method)(statement, idz=ids)
