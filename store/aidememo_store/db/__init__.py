"""Connections, transactions, the change log, migrations, and who may see a row."""
