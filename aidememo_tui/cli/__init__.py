"""The `aidememo` command. Nothing here loads the database, Rich or Textual until it needs them."""
