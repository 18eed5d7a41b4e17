"""`aidememo completions`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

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


@app.default
def completions(
    shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="Your shell.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Print a script that completes commands, options and paths. Save it again after an upgrade."""
    print(build_app().generate_completion(shell=shell) + _ZSH_ENDING * (shell == "zsh"))
