import pytest
from ruamel.yaml import YAML

from sentitree.experiment.upgrading.yaml_text import with_values

TEXT = """\
# head
kept:   [1,  2]   # as typed
section:
  # above
  old: # why
    - "a # b" # first
  list:
  - x # stays
  last: 1.0e-5

# next
flow: {a: 1, b: 2} # inline
"""


def load(text):
    return YAML(typ="safe").load(text)


def test_only_the_changed_entries_are_touched():
    values = load(TEXT)
    del values["section"]["old"]
    values["section"]["list"].append({"model": "dan"})
    values["flow"] = {"a": 1}
    values["variants"] = {"one": {"seeds": 2}, "gone": None}
    assert with_values(TEXT, values) == (
        "# head\n"
        "kept:   [1,  2]   # as typed\n"
        "section:\n"
        "  # above\n"
        "  # No longer read, since `sentitree upgrade`:\n"
        "  # old: # why\n"
        '  #   - "a # b" # first\n'
        "  list:\n"
        "  - x # stays\n"
        "  - {model: dan}\n"
        "  last: 1.0e-5\n"
        "\n"
        "# next\n"
        "# inline\n"
        "flow:\n"
        "  a: 1\n"
        "\n"
        "variants:\n"
        "  one: {seeds: 2}\n"
        "  gone: null\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "gone: &shared {a: 1} # note\nkept: *shared\n",
        "gone: &shared # note\n  a: 1\nkept:\n  <<: *shared\n",
        "{gone: 1, kept: {a: 1}} # note",
        "---\nkept:\n    a: 1 # note\n    gone: 2\n...\n",
        "kept: {a: 1}\ngone: >- # note\n  text\n",
    ],
)
def test_any_style_gives_the_values_and_keeps_the_comment(text):
    values = {"kept": {"a": 1}, "new": ["no: yes", "2×4", 1e-08]}
    rewritten = with_values(text, values)
    assert load(rewritten) == values
    assert "# note" in rewritten


def test_windows_line_ends_and_the_byte_order_mark_stay():
    values = load(TEXT) | {"new": {"a": 1}}
    windows = with_values("\ufeff" + TEXT.replace("\n", "\r\n"), values)
    assert windows == "\ufeff" + with_values(TEXT, values).replace("\n", "\r\n")
