"""Gives a fact to more readers, or takes a global one back."""

from collections.abc import Callable

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import comma_separated, plural
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.values import Fact
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs import fact_standing, fact_text
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.prompt import Prompt
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded, undoable, with_undo_hint

_EVERY_SOURCE = (
    "Every agent of every source will read this. Its entities, sessions and metadata stay behind."
)


def confirm_publishing(node: DOMNode, facts: list[Fact], publish: Callable[[], None]) -> None:
    """It shows all that will be published, however long."""
    parts = [Content.styled(_EVERY_SOURCE, "$text-warning")]
    for fact in facts:
        parts += [Content(), fact_text.in_full(fact), *fact_text.published_with(fact)]
    title = f"Publish {plural(len(facts), 'fact')} to every source?"
    Confirm(title, look.stack(parts), "Publish").ask(node, publish)


class ReadersForm:
    """A wider copy supersedes the fact, so `done` is given the id of the one that is current."""

    def __init__(self, node: DOMNode, fact: Fact, done: Callable[[str], None]) -> None:
        self._node, self._fact, self._done = node, fact, done
        self._current = fact.id

    def ask(self) -> None:
        if self._fact.retired:
            tell(self._node, "Only a current fact can get other readers.", warning=True)
        elif self._fact.visibility is Visibility.GLOBAL:
            self._take_back()
        elif self._fact.readers:
            self._choose()
        else:
            self._publish()

    def _choose(self) -> None:
        ways = {
            "shared": ("More actors", "whom you name", self._name_actors),
            "source": ("Everyone in its source", self._fact.source_id, self._open),
            "global": ("Every source", "publish it globally", self._publish),
        }
        choices = [Choice(name, Content(way[0]), look.muted(way[1])) for name, way in ways.items()]
        picker = Picker(f"Read by {fact_standing.audience(self._fact)}. Open it to", choices)
        self._node.app.push_screen(picker.add_class("-short"), lambda n: n and ways[n][2]())

    def _name_actors(self) -> None:
        def share(seat: Seat, typed: str) -> list[str]:
            if not (actors := comma_separated(typed)):
                raise InvalidInput("name the actors to share it with")
            return recorded(self._node, "Shared a fact", lambda s: self._share(s, None, actors))(
                seat
            )

        def offer(known: list[str]) -> None:
            others = [name for name in known if name not in self._fact.readers]
            hint = f"such as: {', '.join(others[:3]) or 'reviewer, oncall'}"
            about = fact_text.excerpt([self._fact])
            self._node.app.push_screen(
                Prompt(
                    "Share a fact",
                    "With",
                    share,
                    submit="Share",
                    about=about,
                    placeholder=hint,
                    known=others,
                ),
                lambda saved: self._done(self._current) if saved else None,
            )

        source_id = self._fact.source_id
        act(
            self._node, lambda s: s.store.work.people.recipients(s.viewing(source_id).caller), offer
        )

    def _open(self) -> None:
        self._run("Shared a fact", lambda seat: self._share(seat, Visibility.SOURCE, []))

    def _publish(self) -> None:
        def publish(seat: Seat) -> list[str]:
            fact = seat.store.review.publishing.approve(
                seat.caller, self._fact.id, self._fact.revision
            )
            return self._report(fact, "--visibility=global")

        confirm_publishing(self._node, [self._fact], lambda: self._run("Published a fact", publish))

    def _take_back(self) -> None:
        def go_on() -> None:
            self._run("Took a global fact back", lambda s: self._share(s, Visibility.SOURCE, []))

        effect = look.muted(
            "Other sources stop reading it. The fact that it came from is current again."
        )
        question = look.stack([fact_text.excerpt([self._fact]), Content(), effect])
        Confirm("Take this global fact back?", question, "Take back").ask(self._node, go_on)

    def _share(self, seat: Seat, visibility: str | None, actors: list[str]) -> list[str]:
        fact = seat.store.review.publishing.share(
            seat.caller, self._fact.id, visibility, actors
        ).fact
        flags = [f"--share-with={actor}" for actor in actors] or [f"--visibility={visibility}"]
        return self._report(fact, *flags)

    def _report(self, fact: Fact, *flags: str) -> list[str]:
        self._current = fact.id
        return [
            with_undo_hint(f"It is now read by {fact_standing.audience(fact)}"),
            command("fact", "share", short_id(self._fact.id), *flags, "--operator"),
        ]

    def _run(self, label: str, work: Callable[[Seat], list[str]]) -> None:
        undoable(self._node, label, work, lambda: self._done(self._current))
