"""What every layer uses: errors, ids, text, time, limits, settings, redaction and git."""
