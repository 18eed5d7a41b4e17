"""Imports the conversations that agents keep."""
