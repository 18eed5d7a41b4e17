"""One module for each top-level command. `aidememo_tui.cli.app` lists them."""
