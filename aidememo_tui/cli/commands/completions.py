"""`aidememo completions`."""

from functools import cache
from typing import Annotated, Literal

import docstring_parser
from cyclopts import App, Parameter

from aidememo_store.base.bulk import collector_paused
from aidememo_tui.cli.app import build_app
from aidememo_tui.cli.options import DEFAULTS, Options, examples

app = App(
    name="completions",
    help_epilogue=examples(
        "aidememo completions bash > ~/.local/share/bash-completion/completions/aidememo",
        "aidememo completions zsh > ~/.zfunc/_aidememo",
        "aidememo completions fish > ~/.config/fish/completions/aidememo.fish",
    ),
)

# Cyclopts only defines its function, which zsh would then never call.
_ZSH_ENDING = """\
compdef _cyclopts_aidememo aidememo
if [[ $funcstack[1] == _aidememo ]]; then _cyclopts_aidememo "$@"; fi
"""


def _in_plain_text(command: App) -> App:
    """Set the help format of a command and all below it. Cyclopts does not pass it down for a
    script, and would render every option's help as Markdown."""
    command.help_format = "plaintext"
    for name in command:
        if not name.startswith("-"):
            _in_plain_text(command[name])
    return command


@app.default
def completions(
    shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="Your shell.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Print a script that completes commands, options and paths. Save it again after an upgrade."""
    # Or Cyclopts would parse the source of `Options` anew for every command.
    docstring_parser.parse_from_object = cache(docstring_parser.parse_from_object)
    with collector_paused():
        script = _in_plain_text(build_app()).generate_completion(shell=shell)
    print(script + _ZSH_ENDING * (shell == "zsh"))
