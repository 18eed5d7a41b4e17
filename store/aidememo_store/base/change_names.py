"""The words of the change log. Stores and exports hold their values, so none may change."""

from enum import StrEnum, auto


class ChangeKind(StrEnum):
    """What a change was made to."""

    FACT = auto()
    VOTE = auto()
    FEEDBACK = auto()
    RETRIEVAL = auto()
    PUBLISH = auto()
    ENTITY = auto()
    RELATION = auto()
    SESSION = auto()
    HANDOFF = auto()
    COVER = auto()
    RUN = auto()
    PROGRESS = auto()
    FEATURE = auto()
    NOTE = auto()
    BEHAVIOR = auto()
    REPO = auto()
    CHECKOUT = auto()
    WORKSPACE = auto()
    WIKI = auto()
    SOURCE = auto()
    SOURCE_SETTING = "source setting"
    SAVED_SEARCH = "saved search"
    REVIEW = auto()
    CURATION = auto()
    EVENT = auto()
    PATTERN = auto()
    IMPORT = auto()
    PURGE = auto()
    REPAIR = auto()
