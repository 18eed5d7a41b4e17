"""The resident process that runs hooks, everyday commands and agents' servers, and its clients.

`wire`, `address`, `starting`, `client` and `relay` run in the caller's process, where each import
costs as much as the work. So they import only what Python has loaded anyway, or has built in.
"""
