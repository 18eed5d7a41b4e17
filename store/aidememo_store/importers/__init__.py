"""Reads what other memory tools have written. `transfer.formats` lists them."""
