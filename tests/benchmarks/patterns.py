"""Whether any regular expression in the source, or any path that reads text, is worse than linear.

python -m tests.benchmarks.patterns [--kib 256] [--only TEXT] [expressions | paths]

Each expression gets texts made by repeating its own pieces, at doubling sizes. It exits with 1 if
the time of any grows faster than its text.
"""

import argparse
import ast
import importlib
import re
import sys
import tempfile
import time
from collections import defaultdict, deque
from contextlib import suppress
from functools import cache
from itertools import count, product
from pathlib import Path
from re import _compiler, _parser
from typing import NamedTuple

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import KIB, QUERY_BYTES
from aidememo_store.base.settings import Settings
from tests.benchmarks.measuring import CHECKOUT, figure, heading, row

PACKAGES = "aidememo_tui", "store/aidememo_store", "mcp_bridge/aidememo_*"
ANCHORED = {"match", "fullmatch"}
USES = ANCHORED | {"search", "sub", "subn", "split", "findall", "finditer"}
ALPHABET = "a1 .A-/_\n\"'`,:#$é缓\\()[]*=@<>|;%!?\t\r\x1b"
# Linear time doubles with the text, and quadratic time quadruples.
STEEP = 3


class Expression(NamedTuple):
    place: str
    pattern: re.Pattern
    uses: frozenset


def expressions():
    """Those compiled on import, whatever they are built from, and those written in functions."""
    files = [file for one in PACKAGES for top in CHECKOUT.glob(one) for file in top.rglob("*.py")]
    for file in sorted(file for file in files if "migrations" not in file.parts):
        tree = ast.parse(file.read_text())
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for call in calls:
            owner, _, function = ast.unparse(call.func).partition(".")
            if owner == "re" and function in USES | {"compile"}:
                uses = {function} & USES or _uses_of(parents[call], parents.values(), files)
                for pattern in _compiled(file, call, parents):
                    place = f"{file.parent.name}/{file.name}:{call.lineno}"
                    yield Expression(place, pattern, frozenset(uses))


def _uses_of(parent, nodes, files):
    """The methods called on the name that it is given. Without any, it is taken to be searched."""
    if isinstance(parent, ast.Attribute):
        return {parent.attr}
    name = ast.unparse(parent.targets[0]) if isinstance(parent, ast.Assign) else None
    called = {one.attr for one in nodes if isinstance(one, ast.Attribute) and _is(one.value, name)}
    return called & USES or {"finditer"}


def _is(node, name):
    return isinstance(node, ast.Name) and node.id == name


def _compiled(file, call, parents):
    top = next(folder for folder in file.parents if folder.name.startswith("aidememo_"))
    module = ".".join(file.relative_to(top.parent).with_suffix("").parts)
    names = vars(importlib.import_module(module))
    flags = [one for one in call.args[1:] + call.keywords if "re." in ast.unparse(one)[:9]]
    made = f"re.compile({', '.join(map(ast.unparse, [call.args[0], *flags]))})"
    node = call
    while node := parents.get(node):
        if isinstance(node, ast.ListComp | ast.GeneratorExp):
            with suppress(NameError):
                return eval(f"[{made} {' '.join(map(ast.unparse, node.generators))}]", names)
    # A part that is known only in a call is an escaped word.
    local = {one.id for one in ast.walk(call.args[0]) if isinstance(one, ast.Name)} - {*names}
    with suppress(AttributeError, KeyError, TypeError):
        return [eval(made, names | dict.fromkeys(local, "word"))]
    return []


def samples(items, pattern, before, found):
    """A text that these parts match. `found` gains what leads to each repeat, and its piece."""
    text = ""
    for code, value in items:
        ahead = before + text
        match str(code):
            case "LITERAL":
                text += chr(value)
            case "NOT_LITERAL" | "ANY" | "IN":
                text += "".join(_letters(code, value, pattern)[:1])
            case "SUBPATTERN":
                text += samples(value[-1], pattern, ahead, found)
            case "ATOMIC_GROUP":
                text += samples(value, pattern, ahead, found)
            case "ASSERT" | "ASSERT_NOT":
                samples(value[1], pattern, ahead, found)
            case "BRANCH":
                text += [samples(branch, pattern, ahead, found) for branch in value[1]][0]  # noqa: RUF015
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, body = value
                piece = samples(body, pattern, ahead, found)
                if most > KIB:
                    found.update((ahead, one) for one in _pieces(body, pattern) or [piece])
                text += piece * least
    return text


def _pieces(body, pattern):
    while len(body) == 1 and str(body[0][0]) == "SUBPATTERN":
        body = body[0][1][-1]
    code, value = body[0]
    if len(body) == 1 and str(code) == "BRANCH":
        return [samples(branch, pattern, "", set()) for branch in value[1]]
    is_class = len(body) == 1 and str(code) in ("NOT_LITERAL", "ANY", "IN")
    return _letters(code, value, pattern)[:5] if is_class else []


def _letters(code, value, pattern):
    alone = _parser.SubPattern(_parser.State(), [(code, value)])
    matches = _compiler.compile(alone, re.UNICODE | pattern.flags & re.IGNORECASE).match
    return [one for one in dict.fromkeys(ALPHABET + _source(pattern)) if matches(one)]


def _source(pattern):
    return pattern.pattern.decode() if isinstance(pattern.pattern, bytes) else pattern.pattern


@cache
def pumps(pattern):
    """Each is a beginning and a piece to repeat."""
    found = set()
    whole = samples(_parser.parse(_source(pattern), pattern.flags), pattern, "", found)
    pieces = sorted({piece for _, piece in found})[:12]
    found |= {("", lead + piece) for lead, piece in found} | {("", lead) for lead, _ in found}
    found |= {("", lead + gap) for lead, _ in found for gap in " \n"}
    found |= {("", one + other) for one, other in product(pieces, ["", *pieces])}
    found |= {("", whole), ("", whole[:-1])}
    return sorted(pump for pump in found if pump[1])


def seconds(work, text):
    # A full collection would fall on one size and not on the other.
    with collector_paused():
        start = time.thread_time()
        work(text)
        return time.thread_time() - start


def growth(work, lead, piece, end, largest, quick):
    """The size, seconds and factor of the last doubling. It stops early for a pump that is within
    `quick` seconds a KiB at 32 KiB, or that already takes long."""
    size, took = 16, 0
    while True:
        size = size + 4 if size < 32 else size * 2
        text = lead + piece * max((size - len(lead + end)) // len(piece.encode()), 1) + end
        before, took = took, seconds(work, text)
        is_quick = size >= 32 * KIB and took < quick * size / KIB
        is_steep = took > 0.3 and took > before * STEEP
        if is_quick or is_steep or size >= largest:
            return size, took, 0 if is_quick else took / max(before, 1e-6)


def _applying(pattern, use):
    method = getattr(pattern, use if use in ANCHORED else "finditer")
    given = str.encode if isinstance(pattern.pattern, bytes) else str
    return lambda text: method(given(text)) if use in ANCHORED else deque(method(given(text)), 0)


def check_expressions(only, largest):
    found = [one for one in expressions() if only in one.place]
    heading("Worse than linear", "Expression", "Text", "Bytes", "ms", "Last doubling")
    tried, faults = 0, 0
    for place, pattern, uses in found:
        ways = {use if use in ANCHORED else "finditer" for use in uses}
        for use, (lead, piece), end in product(ways, pumps(pattern), ("", "\0\n\0")):
            tried += 1
            pumped = _applying(pattern, use), lead, piece, end, largest, 0.0002
            if growth(*pumped)[2] > STEEP and (again := growth(*pumped))[2] > STEEP:
                size, took, factor = again
                text = f"`{lead!r} + {piece!r} * n + {end!r}`"
                row(f"{place} {use}", text, size, figure(took * 1000), f"{factor:.1f}x")
                faults += 1
                break
    print(f"\n{len(found)} expressions, {tried:,} texts, {faults} worse than linear")
    return faults


PIECES = [
    *["a", "a ", "A", "aB", "1", "1 ", "1,", "1.", "$1 ", "1h ", "May 1 ", "a.", "a/", "a-", "缓"],
    *[" ", "\n", "a\n", "`", "`a` ", "[", "[[", "[[a]] ", "[a](", "*a ", "> ", "- ", "# a\n", "<"],
    *['"', "a: ", "password=", "://a:", "e\u0301", "\u0301", "not ", "&a", "\\", "|a", "_a"],
]


def paths(folder):
    """Each is given a fresh source, so that earlier texts do not count against it."""
    from aidememo_mcp.budget import REPLY_BYTES
    from aidememo_mcp.connection import Connection
    from aidememo_mcp.tools.catalog import TOOLS
    from aidememo_store.memory.facts.diffs import word_diff
    from aidememo_store.search.query_line import parse_query_line
    from aidememo_store.store import Store

    store, numbers = Store(folder / "store.sqlite", Settings({"search": {"model": "off"}})), count()

    def agent():
        connection = Connection(store, Caller(f"s{next(numbers)}", "codex"), REPLY_BYTES, None)
        return lambda name, **given: connection.call(TOOLS[f"aidememo_{name}"], given)

    def add_and_read(text):
        call = agent()
        session = call("workflow_start", title="Redis")["session_id"]
        for ending in ("", " b"):
            call("fact_add", content=f"Redis {text[16:]}{ending}", session_id=session)
        for op in ("sum_currency", "sum_duration", "timeline"):
            call("aggregate", query="Redis", op=op)
        call("context", topic="Redis", format="text")
        call("session_canvas", session=session)
        call("handoff", session=session, to_actor="oncall")

    def search(text):
        call = agent()
        call("fact_add", content="Redis a 1")
        call("search", query=text)
        call("aggregate", query=text, op="count")

    def ingest(text):
        pages = folder / f"pages{next(numbers)}"
        pages.mkdir()
        (pages / "page.md").write_text(f"## Decision\n\n{text[32:]}")
        store.repo.wiki.ingest(Caller(pages.name), pages)

    return {
        "add, total, context, canvas, packet": (add_and_read, None),
        "search": (search, QUERY_BYTES),
        "query line": (parse_query_line, QUERY_BYTES),
        "extract": (lambda text: agent()("extract", text=text), None),
        "diff": (lambda text: word_diff(f"x {text} y", f"{text[::2]} z {text[::-2]}"), None),
        "ingest": (ingest, None),
    }


def check_paths(only, largest):
    heading("The slowest text of each path", "Path", "Piece", "KiB", "ms", "4 times the text")
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, (work, limit) in paths(Path(folder)).items():
            if only not in name:
                continue

            def answered(text, work=work):
                with suppress(InvalidInput, NotFound):
                    work(text)

            size, results = min(limit or largest, largest), defaultdict(list)
            for piece, part in product(PIECES, (4, 1)):
                text = piece * (size // part // len(piece.encode()))
                results[piece].append(seconds(answered, text))
            slowest = max(results, key=lambda piece: results[piece][1])
            for piece, (small, large) in results.items():
                is_steep = large > 0.1 and large > small * STEEP**2
                faults += is_steep
                if is_steep or piece == slowest:
                    shown = f"`{piece!r}`", size // KIB, figure(large * 1000)
                    row(name, *shown, f"{large / small:.1f}x{' WORSE' * is_steep}")
    print(f"\n{len(PIECES)} texts on each path, {faults} worse than linear")
    return faults


def main():
    checks = {"expressions": check_expressions, "paths": check_paths}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=checks)
    parser.add_argument("--kib", type=int, default=256)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    chosen = [checks[given.part]] if given.part else checks.values()
    sys.exit(bool(sum(check(given.only, given.kib * KIB) for check in chosen)))


if __name__ == "__main__":
    main()
