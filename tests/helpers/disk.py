"""A limit on the size of a process's files stands in for a full disk, and needs no privileges."""

import resource
from contextlib import contextmanager

import psutil


@contextmanager
def no_room(pid=None, size=0):
    process = psutil.Process(pid)
    earlier = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, earlier)
