import json

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aidememo_mcp.installers import jsonc
from aidememo_mcp.installers.documents import ConfigDocument
from aidememo_mcp.installers.formats import JSON, JSONC, TOML, YAML
from aidememo_store.base.errors import Conflict

KEYS = ("servers", "aidememo")
ENTRY = {"command": "/my bin/aidememo", "args": ["mcp"], "env": {"ACTOR": "on"}}
TEXTS = st.text("ab\"'\\/*{}[],: \né", max_size=5)
VALUES = st.recursive(
    TEXTS | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=60)
@given(st.dictionaries(TEXTS, VALUES, max_size=3), TEXTS, VALUES, st.sampled_from([None, 2, "\t"]))
def test_a_json_member_is_set_and_removed_whatever_surrounds_it(others, key, value, indent):
    text = jsonc.put(json.dumps({"in": others}, indent=indent), ["in", key], value)
    assert json.loads(text) == {"in": others | {key: value}}
    others.pop(key, None)
    assert json.loads(jsonc.put(text, ["in", key], None)) == {"in": others}


SAVED = {
    "jsonc": (JSONC, '// top\n{\n\t"servers": {\n\t\t"a": {"url": "x//y"} // mine }\n\t}\n}\n'),
    "json5": (JSONC, "{\n  /* \"servers\": */ servers: {\n    a: {url: 'it\\'s'},\n  },\n}\n"),
    "toml": (TOML, '# top\n[servers.a]\nurl = "x" # mine\n\n# about b\n[b]\nc = 1\n'),
    "yaml": (YAML, "# top\nservers:\n  a:\n    args:\n      - 'x' # mine\n\n# about b\nb: on\n"),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_adding_keeps_every_line_and_removing_restores_the_file(tmp_path, name, mark, newline):
    format, text = SAVED[name]
    path, saved = tmp_path / "config", (mark + text.replace("\n", newline)).encode()
    path.write_bytes(saved)
    document = ConfigDocument(path, format)
    document.put(KEYS, ENTRY)
    assert document.save().read_bytes() == saved
    after = path.read_bytes().decode()
    assert after.startswith(mark + text[:1])
    assert after.count("\n") == after.count(newline)
    assert name != "toml" or f"# about b{newline}[b]" in after
    assert name != "yaml" or f"# about b{newline}b:" in after
    document = ConfigDocument(path, format)
    assert document.get(KEYS) == ENTRY
    document.put(KEYS, None)
    document.save()
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    ("format", "text"),
    [
        (TOML, '[servers.aidememo]\ncommand = "x"\n[servers.aidememo.env]\nA = "1"\n# b\n[b]\n'),
        (TOML, 'servers = { aidememo = { command = "x" } }\n# b\n[b]\n'),
        (TOML, '[servers]\naidememo.command = "x"\n# b\n[b]\n'),
        (TOML, '[servers.aidememo]\ncommand = "x"\n# b\n[b]\n[servers.aidememo.env]\nA = "1"\n'),
        (YAML, "servers:\n  aidememo:\n    args:\n    - x\n# b\nb: 1\n"),
        (YAML, "servers: {}\n# b\nb: 1\n"),
        (YAML, "servers:\n# b\nb: 1\n"),
        (YAML, "# b\n"),
    ],
)
@pytest.mark.parametrize("entry", [ENTRY, None])
def test_the_comment_after_an_entry_outlives_it(tmp_path, format, text, entry):
    (path := tmp_path / "config").write_text(text)
    document = ConfigDocument(path, format)
    document.put(KEYS, entry)
    document.save()
    assert ConfigDocument(path, format).get(KEYS) == entry
    assert path.read_text().count("# b\n") == 1


def test_a_comma_goes_before_the_last_members_comment():
    assert json5.loads(jsonc.put('{"a": 1 // one\n}', ["b"], 2)) == {"a": 1, "b": 2}


def test_a_change_by_the_agent_in_the_meantime_is_not_overwritten(tmp_path):
    (path := tmp_path / "config").write_text("{}")
    document = ConfigDocument(path, JSON)
    document.put(KEYS, ENTRY)
    path.write_text('{"theirs": 1}')
    with pytest.raises(Conflict):
        document.save()
    assert path.read_text() == '{"theirs": 1}'
