"""Entities, their aliases and the relations between them."""
