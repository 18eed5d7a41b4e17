from tests.store.transfer.conftest import full  # noqa: F401
from tests.tui.cli.conftest import bare_cli, cli  # noqa: F401
