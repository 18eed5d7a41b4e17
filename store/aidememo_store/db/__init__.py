"""Connections, transactions, prepared statements, the change log and migrations."""
