"""`aidememo project`."""

from typing import Annotated

from cyclopts import App, Parameter

from aidememo_store.base import configuring
from aidememo_store.base.errors import NotFound
from aidememo_store.base.location import parse_location, password_notices
from aidememo_store.base.settings import Settings, environment
from aidememo_store.base.text import quoted
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import Column, notify, print_fields, print_json

app = App(name="project", help_epilogue="")

Name = Annotated[str, Parameter(help="The project's name.")]


@app.command(name="list", help_epilogue=examples("project list"))
def list_projects(*, options: Options = DEFAULTS) -> None:
    """List the projects and their stores."""
    projects = configuring.projects(Settings.load())
    columns = Column("Project"), Column("Store", wraps=True), Column("", "muted")
    rows = [(one.name, one.path, "default" if one.default else "") for one in projects]
    empty = "No projects. 'aidememo project create' names a store."
    options.report_table([one._asdict() for one in projects], columns, rows, empty)


@app.command(help_epilogue=examples("project show shop"))
def show(
    name: Annotated[str | None, Parameter(help="Default: the project in use.")] = None,
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Show one project."""
    settings = Settings.load()
    if not (name := name or settings.project_in_use(options.project)):
        raise NotFound(f"no project is in use; commands here open {options.store_path(settings)}")
    project = configuring.project(settings, name)
    if options.json:
        print_json(project._asdict())
    else:
        default = "yes" if project.default else "no"
        print_fields({"Project": project.name, "Store": project.path, "Default": default})


@app.command(help_epilogue=examples("project create shop --path ~/shop/_meta/wiki.sqlite"))
def create(
    name: Name,
    /,
    *,
    path: Annotated[str, Parameter(help="Its store file, which need not exist yet.")],
    options: Options = DEFAULTS,
) -> None:
    """Give a store a name. The first is the default, unless the personal store has facts."""
    project = configuring.create_project(name, path)
    notify(password_notices(parse_location(path)))
    default = "; it is the default, in every folder" if project.default else ""
    options.report(
        project._asdict(), f"Created project {quoted(project.name)} at {project.path}{default}"
    )


@app.command(help_epilogue=examples("project use shop"))
def use(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Make a project the default. 'aidememo config unset default_project' takes that back."""
    configuring.set_value("default_project", name)
    project = configuring.project(Settings.load(), name.strip())
    notify(f"AIDEMEMO_{v} is set, and comes first." for v in ("STORE", "PROJECT") if environment(v))
    options.report(project._asdict(), f"The default project is now {quoted(project.name)}")


@app.command(help_epilogue=examples("project remove shop"))
def remove(name: Name, /, *, options: Options = DEFAULTS) -> None:
    """Forget a project's name. Its store stays on disk."""
    project = configuring.remove_project(name)
    default = "; no project is the default now" if project.default else ""
    options.report(
        project._asdict(), f"Removed project {quoted(name)}, and kept {project.path}{default}"
    )
