import gc
import weakref

from sqlalchemy import literal, select

from aidememo_store.db.statements import prepared


def test_a_remembered_statement_is_built_once_and_only_its_sql_is_kept(store):
    built = []

    @prepared
    def constant(number):
        built.append(weakref.ref(statement := select(literal(number))))
        return statement

    with store._db.read() as tx:
        assert [tx.column(constant(number)) for number in (1, 2, 1)] == [[1], [2], [1]]
    gc.collect()
    assert [statement() for statement in built] == [None, None]
