"""Reads what other memory tools have written. `formats` lists them."""
