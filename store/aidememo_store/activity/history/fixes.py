"""Notices a command that failed and later passed, and what happened in between."""

import re
from collections.abc import Sequence

from aidememo_store.base import markdown
from aidememo_store.base.text import first_few, shorten
from aidememo_store.memory.turns.values import TurnStep

TURNS_BACK = 2
"""A fix is looked for in the turn of the failure, and in so many after it."""
_STEPS_BACK, _NAMED = 200, 4
_ONLY_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|fd|pwd|cd|echo|which|type|wc|diff|tree|stat|file|test|\["
    r"|sleep|sed -n|git (?:-C \S+ )?(?:status|diff|log|show|grep|blame|branch)"
    r"|\S+ --(?:version|help))(?![\w-])[^>]*$"
)
_BESIDE_THE_POINT = re.compile(r"^(?:cd \S+ *(?:&&|;) *)+| *2> ?(?:&1|/dev/null)")
_TWINS = re.compile(r"^(?:(python|pip)[\d.]*|p?(npm)|yarn|bun)(?= )")


def with_fixes(earlier: Sequence[TurnStep], new: Sequence[TurnStep]) -> list[TurnStep]:
    """The new steps. Each command that has passed names the failure that it ends, if any."""
    steps = [*earlier, *new]
    failures: dict[str, int] = {}
    for place, step in enumerate(steps):
        if step.kind != "ran" or step.status is None or not (step.status or failures):
            continue
        line = _essence(step.text)
        # A script that was left out may have been another each time.
        if _only_looks(line) or "…" in line:
            continue
        if step.status:
            failures[line] = place
            continue
        ended = [failures.pop(failed) for failed in list(failures) if _is_a_retry(line, failed)]
        if ended and place - (last := max(ended)) <= _STEPS_BACK:
            failure = steps[last]
            steps[place] = step._replace(
                mended=failure.error or f"exit {failure.status}",
                mended_by=_work_in(steps[last + 1 : place]),
                failed_as="" if failure.text == step.text else failure.text,
            )
    return steps[len(earlier) :]


def _essence(line: str) -> str:
    return _BESIDE_THE_POINT.sub("", line).strip()


def _only_looks(line: str) -> bool:
    return all(_ONLY_LOOKS.match(part.strip()) for part in re.split(r"&&|\|\||; ", line))


def _is_a_retry(line: str, failed: str) -> bool:
    """Whether it is the same command, perhaps after a prefix, or with its program's twin."""
    line, failed = (_TWINS.sub(lambda twin: twin[1] or "npm", one) for one in (line, failed))
    return line == failed or line.endswith(f" {failed}")


def _work_in(between: Sequence[TurnStep]) -> str:
    def named(texts: list[str]) -> str:
        return first_few([markdown.code(shorten(one, 120)) for one in dict.fromkeys(texts)], _NAMED)

    edited = [step.text for step in between if step.kind == "edited"]
    ran = [step.text for step in between if step.kind == "ran" and step.status == 0]
    ran = [line for line in ran if not _only_looks(_essence(line))]
    done = [f"editing {named(edited)}"] * bool(edited) + [f"running {named(ran)}"] * bool(ran)
    return " and ".join(done)
