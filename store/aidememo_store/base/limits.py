"""Input limits. Anything past one is refused by name, never cut."""

from aidememo_store.base.errors import InvalidInput

KIB = 1024
FACT_BYTES = 256 * KIB
QUERY_BYTES = 64 * KIB
BRIEF_BYTES = 8 * KIB
"""A title, a citation, a handoff's focus or its definition of done."""
NAME_BYTES = KIB
"""A source, an actor, a claim, an entity or a tag."""
JSON_BYTES, JSON_DEPTH = 64 * KIB, 32
"""A fact's metadata, or a run's evaluation or logs."""
REQUEST_BYTES = 16 * KIB * KIB
DOCUMENT_VALUES, DOCUMENT_DEPTH = 1_000_000, 100
"""A request, or a file of JSON, TOML or YAML."""
LINE_BYTES, LINE_VALUES = 64 * KIB * KIB, 4_000_000
"""A line of an export, which holds a fact's whole history."""
BATCH_ITEMS = 10_000
LABELS_PER_FACT = 256
LARGEST_COUNT = 1_000_000_000


def in_units(size: int) -> str:
    return f"{size // KIB} KiB" if size % KIB**2 else f"{size // KIB**2} MiB"


def check_text(text: str, what: str, limit: int) -> None:
    """Refuse text that is too long, or that a database cannot hold."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InvalidInput(f"{what} is not valid Unicode") from None
    if size > limit:
        raise InvalidInput(f"{what} is {size:,} bytes; the limit is {in_units(limit)}")
    if "\0" in text:
        raise InvalidInput(f"{what} holds a NUL character")


def check_batch(size: int) -> None:
    if size > BATCH_ITEMS:
        raise InvalidInput(f"the batch has {size:,} items; the limit is {BATCH_ITEMS:,}")


def check_counts(**counts: int | None) -> None:
    """Refuse a limit, an offset or a depth that makes no sense."""
    for what, count in counts.items():
        if count is not None and not 0 <= count <= LARGEST_COUNT:
            raise InvalidInput(f"{what} must be between 0 and {LARGEST_COUNT:,}, not {count}")
