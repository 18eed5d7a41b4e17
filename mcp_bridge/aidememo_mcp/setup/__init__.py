"""`aidememo setup`: connects the agents on this machine, and fills the memory."""
