"""Exact counts, sums and timelines over every matching fact."""
