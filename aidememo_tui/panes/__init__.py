"""The parts of the home screen. Each loads and acts on its own records."""
