"""Checksummed copies of a whole store. Neither making nor restoring one needs it to open."""
