"""Which scenarios there are, and which of them share a lab."""

import pytest

from tests.lab import scenarios
from tests.lab.__main__ import PLAIN
from tests.lab.core.common import ROOT, LabError


def labs(*names):
    groups = scenarios.by_lab([scenarios.ALL[name] for name in names])
    return [[scenario.name for scenario in group] for group in groups]


def test_every_scenario_can_be_run():
    folders = {path.parent.name for path in ROOT.glob("molecule/*/molecule.yml")}
    assert folders - {"default"} == set(scenarios.ALL)
    for scenario in scenarios.ALL.values():
        assert {*scenario.needs, *scenario.long_needs} <= set(PLAIN)
        assert (ROOT / f"inventories/lab/{scenario.spec}.yml").exists()


@pytest.mark.parametrize(("tests", "sizes"), [("not long", [1, 3, 1]), ("long or not long", [1, 2, 1, 1])])
def test_the_usual_order_takes_four_labs_and_one_more_after_the_long_repairs(monkeypatch, tests, sizes):
    monkeypatch.setenv("LAB_TESTS", tests)
    assert [len(group) for group in scenarios.by_lab(scenarios.USUAL)] == [*sizes, len(scenarios.SHARING)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("bare_metal slurm", [["bare_metal"], ["slurm"]]),
        ("edge nodes faults", [["edge"], ["nodes", "faults"]]),
        ("nodes review", [["nodes"], ["review"]]),
        ("nodes nodes", [["nodes"], ["nodes"]]),
        ("repair tenant repair", [["repair"], ["tenant", "repair"]]),
        ("existing_site faults", [["existing_site"], ["faults"]]),
    ],
)
def test_a_scenario_out_of_the_usual_order_gets_a_new_lab(names, expected):
    assert labs(*names.split()) == expected


def test_an_unknown_scenario_is_refused_before_a_lab_is_built():
    with pytest.raises(LabError, match=r"No such scenario: slrum\. There are install, "):
        scenarios.run(["nodes", "slrum"])
