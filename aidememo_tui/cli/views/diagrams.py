"""Entities and relations as the lines of a diagram's source. Names only ever appear as labels."""

import re

from aidememo_store.base.markdown import mermaid_label
from aidememo_store.base.text import one_line
from aidememo_store.memory.graph.values import Subgraph

_PLAIN_WORD = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)*")


def mermaid(graph: Subgraph) -> list[str]:
    nodes = _nodes(graph)
    lines = ["graph LR"]
    lines += [f"  {node}[{mermaid_label([one_line(name)])}]" for name, node in nodes.items()]
    for origin, kind, target in graph.relations:
        label = kind if _PLAIN_WORD.fullmatch(kind) else mermaid_label([one_line(kind)])
        lines.append(f"  {nodes[origin]} -->|{label}| {nodes[target]}")
    return lines


def dot(graph: Subgraph) -> list[str]:
    nodes = _nodes(graph)
    return [
        "digraph aidememo {",
        "  rankdir=LR;",
        *(f"  {node} {_dot_label(name)};" for name, node in nodes.items()),
        *(f"  {nodes[a]} -> {nodes[b]} {_dot_label(kind)};" for a, kind, b in graph.relations),
        "}",
    ]


def _nodes(graph: Subgraph) -> dict[str, str]:
    return {entity.name: f"n{place}" for place, entity in enumerate(graph.entities, 1)}


def _dot_label(text: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", one_line(text)).replace("&", "&amp;")
    return f'[label="{escaped}"]'
