import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aidememo_store.base.errors import InvalidInput
from aidememo_store.repo.behavior import entries, front_matter, names
from aidememo_store.repo.behavior.values import template
from tests.helpers.damage import made_of
from tests.helpers.maps import entry

LOOSE = """\ufeff
---\r
# written in a hurry\r
ID: "cart/total"\r
status: Unverified  # for now\r
anchors: [./cart/total.py::Cart::total, 'a b/']\r
\r
verify: judgment: see #12, and grep "a # b"\r
states:\r
- empty --add--> filled\r
---\r
\r
trigger: A cart is shown.\r
Expect:\r
- a total\r
  with tax\r
"""


def test_front_matter_is_read_as_people_write_it():
    read = entries.parse("cart/total", entries.split_header(LOOSE)[1])
    assert read.problems == ()
    assert read.anchors == (("cart/total.py", "Cart::total"), ("a b/", None))
    assert read.verify == 'judgment: see #12, and grep "a # b"'
    assert (read.states, read.expect) == (("empty --add--> filled",), "- a total\nwith tax")


@settings(max_examples=200)
@given(st.text("a '\"#:-\\[]", min_size=1).map(str.strip).filter(bool))
def test_any_value_is_read_back_as_it_was_written(value):
    text = front_matter.joined({"verify": value, "anchors": [value]}, "")
    assert front_matter.split(text, [])[0] == {"verify": [value], "anchors": [value]}


def test_all_problems_are_reported_together(shop):
    text = (
        "---\nid: cart/other\nstatus: verified\nowner: me\nanchors: [a, b, c, cart]\n"
        f"states: [open]\n---\nTrigger: a\nTrigger: b\nstray\nGotchas: {'é' * 600}\n"
    )
    with pytest.raises(InvalidInput) as refused:
        shop.save("cart/total", text)
    causes = (
        "unknown key 'owner'|id must be|1 to 3|given twice|'stray' must start|Expect: is required|"
        "limit is 1,200|verify is required|needs verified_date|state 'open'|end it with /"
    )
    assert [one for one in causes.split("|") if one not in str(refused.value)] == []
    with pytest.raises(InvalidInput, match="'remove' removes"):
        shop.save("cart/total", entries.tombstone("cart/total"))


@pytest.mark.parametrize(
    "anchor",
    ["../x", "a/../../x", "/x", "C:\\x", ".git/config", "a/.GIT/x", "./", "a/::f", "a::", "a\x1b"],
)
def test_a_bad_anchor_is_never_read(anchor):
    read = entries.parse("cart/total", entry("cart/total", anchor))
    assert read.anchors == ()
    assert read.problems[0].startswith("anchor ")


@pytest.mark.parametrize("name", ["cart", "a/b/c", "../b", "a/b.base", "a/b.merge", "a/"])
def test_a_bad_id_is_refused(name):
    with pytest.raises(InvalidInput, match="area/name"):
        names.entry_id(name)


def test_the_template_needs_only_filling_in(shop):
    text = template("cart/total").replace("  - \n", "  - cart/\n")
    for label in "verify:", "Trigger:", "Expect:":
        text = text.replace(label, f"{label} x")
    saved = shop.save("cart/total", text).entry
    assert (saved.verify, saved.body) == ("x", "Trigger: x\nExpect: x")


@given(made_of("id: ", "anchors:\n", "  - ", "a/b", "verify: "))
def test_any_front_matter_is_read_as_lists_of_texts(head):
    fields, _ = front_matter.split(f"---\n{head}\n---\nTrigger: a\n", [])
    assert all(isinstance(value, str) for values in fields.values() for value in values)
