"""Drawing with Rich. Imported only when the output is a terminal."""
