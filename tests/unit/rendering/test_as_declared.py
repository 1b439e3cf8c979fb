"""The short way for exact values must give what Ansible's validator gives, down to the order of the keys."""

import json

import pytest

from plugins.plugin_utils.rendering import as_declared
from tests.support.helpers import design, designs_with_everything
from tests.support.review_inputs import resolved

PORT = {"name": {"type": "str", "required": True}, "note": {"type": "str"}, "mtu": {"type": "int", "default": 9000}}
PORTS = {"type": "list", "elements": "dict", "options": PORT}


def test_every_option_of_every_design_is_the_same_either_way(monkeypatch):
    def options():
        plans = (*designs_with_everything(), design(frontend="bonded"))
        return [json.dumps(own) for plan in plans for _, _, own in resolved(plan)]

    short = options()
    monkeypatch.setattr(as_declared, "is_exact", lambda *_: False)
    assert short == options()


def test_an_exact_entry_gets_its_defaults():
    assert as_declared.is_exact(PORTS, [{"name": "a"}])
    assert as_declared.with_defaults(PORTS, [{"name": "a"}]) == [{"name": "a", "mtu": 9000, "note": None}]


@pytest.mark.parametrize(
    "entry",
    [{}, {"name": 1}, {"name": "a", "mtu": "9000"}, {"name": "a", "mtu": True}, {"name": "a\n"}, {"name": "a", "x": 1}],
)
def test_whatever_needs_converting_or_refusing_is_left_to_the_validator(entry):
    assert not as_declared.is_exact(PORTS, [entry])
