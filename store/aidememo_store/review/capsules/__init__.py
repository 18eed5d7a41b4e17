"""Titled facts that hold verified, reusable knowledge."""
