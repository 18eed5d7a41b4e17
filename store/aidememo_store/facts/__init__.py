"""The import path that the SDK's manual gives. Facts live in `memory.facts`."""
