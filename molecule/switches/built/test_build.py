"""The lab's build has run `switches` once."""

from tests.lab.core.common import switches
from tests.lab.drivers.driver import play


def test_a_second_run_changes_nothing():
    done = play("switches")
    assert done.count("ok").keys() >= {box.name for box in switches()}
    assert done.count("changed") == {}
