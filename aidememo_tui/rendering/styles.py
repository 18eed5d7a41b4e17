"""The styles of rendered text, by name: in the workbench's theme, and in a terminal's colours."""

_MUTED = "$text-muted", "dim"

_STYLES = {
    "text.strong": ("bold", "bold"),
    "text.em": ("italic", "italic"),
    "text.s": ("strike", "strike"),
    "text.title": ("bold underline", "bold underline"),
    "text.heading": ("bold $text-primary", "bold blue"),
    "text.code": ("$text-accent", "cyan"),
    "text.link": ("underline", "underline"),
    "text.muted": _MUTED,
    "text.done": ("$text-success", "green"),
    "text.warning": ("$text-warning", "yellow"),
    "code.keyword": ("$text-primary", "blue"),
    "code.name": ("$text-secondary", "cyan"),
    "code.string": ("$text-success", "green"),
    "code.number": ("$text-warning", "yellow"),
    "code.comment": ("italic $text-muted", "italic dim"),
    "code.added": ("$text-success", "green"),
    "code.removed": ("$text-error", "red"),
    "diagram.box": ("$text-primary", "blue"),
    "diagram.line": _MUTED,
    "diagram.arrow": ("$text-accent", "cyan"),
}
IN_WORKBENCH = {name: style for name, (style, _) in _STYLES.items()}
IN_TERMINAL = {name: style for name, (_, style) in _STYLES.items()}
