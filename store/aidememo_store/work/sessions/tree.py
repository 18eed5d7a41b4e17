"""Arranges sessions under their parents."""

from collections import defaultdict
from collections.abc import Sequence

from aidememo_store.memory.sessions.values import Session

_DEEPEST_INDENT = 12


def as_tree(sessions: Sequence[Session]) -> list[tuple[str, Session]]:
    """Each session with the branch to draw before it. A family stands where its first member
    stood, and a session whose parent is not listed is a root."""
    by_id = {session.id: session for session in sessions}
    children: defaultdict[str | None, list[Session]] = defaultdict(list)
    placed: set[str] = set()
    for session in sessions:
        member: Session | None = session
        while member and member.id not in placed:
            placed.add(member.id)
            parent = by_id.get(member.parent_id or "")
            children[parent.id if parent else None].append(member)
            member = parent
    tree = []
    waiting = [("", "", root) for root in reversed(children[None])]
    while waiting:
        branch, indent, session = waiting.pop()
        tree.append((branch, session))
        indent = indent[:_DEEPEST_INDENT]
        for place, child in enumerate(reversed(children[session.id])):
            fork, stem = ("├ ", "│ ") if place else ("╰ ", "  ")
            waiting.append((indent + fork, indent + stem, child))
    return tree
