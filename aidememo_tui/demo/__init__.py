"""An invented week in a throw-away store, and a scripted agent that works on it."""

PERSON = "supervisor"
SHOP, LEDGER = "project:shop", "project:ledger"
