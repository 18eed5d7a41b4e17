"""Every call that a tool's declaration allows, with each given value in each text parameter."""

from aidememo_mcp.parameters import REQUIRED
from aidememo_mcp.tools.catalog import TOOLS


def actions_of(tool):
    return tool.parameters["action"].schema["enum"] if "action" in tool.parameters else [None]


def declared(tool, /, **arguments):
    """Those of the arguments that this tool takes."""
    parameters = TOOLS[f"aidememo_{tool}"].parameters
    return {name: value for name, value in arguments.items() if name in parameters}


def calls(tool, action, own, probes):
    """`own(name)` gives a value that the caller may use for a parameter of that name."""
    schemas = {name: parameter.schema for name, parameter in tool.parameters.items()}
    needed = [name for name, parameter in tool.parameters.items() if parameter.default is REQUIRED]
    needed += [name for name in schemas if name in ("session", "to_actor")]
    if action:
        # What an action needs is not declared, so it gets every id, choice and text.
        needed += [name for name in schemas if name.endswith("_id") or name in ("outcome", "text")]
    base = {name: _filled(schemas[name], name, own) for name in needed}
    base |= {"action": action} if action else {}
    texts = [name for name, schema in schemas.items() if _takes_text(schema)]
    subject = [name for name in texts if name not in ("source_id", "actor_id")][:1]
    modes = [{}, *_modes(tool)]
    for mode in modes:
        # A way of showing a reply is tried on the main parameter, and a way of writing on all.
        for name in subject if mode and (tool.read_only or action) else texts:
            for probe in probes:
                for value in _holding(schemas[name], probe, own):
                    yield base | mode | {name: value}
    # Last, because these succeed, and may end the handoff that the others need.
    yield from (base | mode for mode in modes)


def _modes(tool):
    for name, parameter in tool.parameters.items():
        if parameter.schema["type"] == "boolean":
            yield {name: not parameter.default}
        elif name != "action":
            choices = parameter.schema.get("enum", ())
            yield from ({name: choice} for choice in choices if choice != parameter.default)


def _takes_text(schema):
    return schema["type"] in ("string", "array") and "enum" not in schema


def _filled(schema, name, own):
    match schema["type"]:
        case "array":
            return [_filled(schema["items"], name, own)]
        case "object":
            return {key: _filled(schema["properties"][key], key, own) for key in schema["required"]}
        case "string":
            return schema["enum"][0] if "enum" in schema else own(name)
    return True if schema["type"] == "boolean" else 1


def _holding(schema, probe, own):
    """The values of a schema that have the probe in one place."""
    if schema["type"] == "array":
        yield from ([item] for item in _holding(schema["items"], probe, own))
    elif schema["type"] == "object":
        fields = {"source_id": {"type": "string"}, "actor_id": {"type": "string"}}
        for name, field in (fields | schema["properties"]).items():
            for value in _holding(field, probe, own) if _takes_text(field) else ():
                yield _filled(schema, "", own) | {name: value}
    else:
        yield probe
