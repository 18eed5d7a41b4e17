"""Remembers an answer of git's for as long as the files that decide it are unchanged.

Running git takes longer than all else in a hook that the daemon answers.
"""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Lines = list[str] | None

_KEPT = 512
# A file's time is coarse, so one that has just changed could do so again unseen.
_SETTLED_NS = 2_000_000_000

_answers: dict[object, tuple[object, list[str]]] = {}


def remembered(question: object, files: Sequence[Path], ask: Callable[[], Lines]) -> Lines:
    """Ask, unless these files are as they were. A folder stands for the names in it and below."""
    found = [*files, *(Path(folder) for file in files for folder, _, _ in os.walk(file))]
    stamps = [_stamp(path) for path in found]
    if (known := _answers.get(question)) and known[0] == stamps:
        return list(known[1])
    is_settled = time.time_ns() - max(stamp[0] for stamp in stamps) > _SETTLED_NS
    if (answer := ask()) is not None and is_settled:
        if len(_answers) >= _KEPT:
            _answers.clear()
        _answers[question] = stamps, list(answer)
    return answer


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        found = path.stat()
    except OSError:
        return (0,)
    return found.st_ctime_ns, found.st_ino, found.st_size
