"""Makes a misspelt bind name an error. The store ignores one, to keep its statements quick."""

from aidememo_store.db.statements import Prepared
from aidememo_store.db.transaction import Transaction


def refuse_unknown_bind_names():
    """None is let through: it is how a caller leaves out what this form of a statement lacks."""
    unchecked = Transaction.run

    def run(tx, statement, **given):
        if not isinstance(statement, Prepared):
            statement = Prepared(statement)
        sql, parameters = statement.compiled(tx._dialect)
        unused = given.keys() - {name for name, _ in parameters}
        if unknown := sorted(name for name in unused if given[name] is not None):
            raise AssertionError(f"no bind parameter is named {', '.join(unknown)} in: {sql}")
        unchecked(tx, statement, **given)

    Transaction.run = run
