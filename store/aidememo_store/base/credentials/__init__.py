"""The rules by which `redaction` finds credentials in text. Each takes time linear in the text."""
