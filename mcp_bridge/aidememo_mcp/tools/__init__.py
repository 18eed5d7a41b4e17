"""The tools. `catalog` lists them, so that a command that uses one loads only that one."""
