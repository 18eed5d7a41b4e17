"""`python -m aidememo_tui` is the `aidememo` command, for a program that only knows its Python."""

import sys

from aidememo_tui.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
