"""Runs migrations inside the transaction that `upgrading.upgrade` holds."""

from alembic import context

from aidememo_store.db.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
