"""Sessions addressed to an actor: the state machine, the board and the packet."""
