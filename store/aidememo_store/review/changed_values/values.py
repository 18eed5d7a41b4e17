LONGEST_STATEMENT = 600
"""A longer text has too many values to have one subject."""
