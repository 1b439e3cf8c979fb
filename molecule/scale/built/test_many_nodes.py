"""It has a lab of its own, with the 32 nodes of inventories/lab/scale.yml."""

import os

from tests.lab.core.common import nodes
from tests.lab.drivers.driver import in_slices, our_files, play, reviewed_files

NAMES = sorted(node.name for node in nodes())


def test_four_slices_build_every_node_once():
    play("switches")
    built = [
        host for stats in in_slices(4, railyard_allow_reboot=True, restart_timeout=900) for host in stats["changed"]
    ]
    assert sorted(built) == NAMES


def test_one_run_finds_nothing_to_change(capsys):
    """It also prints the run's cost, for the figures."""
    before = os.times()
    run = play("nodes")
    user, system, elapsed = (now - then for now, then in zip(os.times()[2:], before[2:], strict=True))
    with capsys.disabled():
        print(f" {elapsed:.0f} s, and {user + system:.0f} CPU-s on the controller")
    assert run.says("32 of 32 hosts: 32 ok")
    assert run.says("Of 33 hosts, 0 changed and 0 failed.")  # With the router that the gate runs for.


def test_every_node_has_what_was_reviewed(tmp_path):
    play("render", railyard_output=str(tmp_path))
    for name in NAMES:
        assert our_files(name) == {
            path: own for path, own in reviewed_files(tmp_path, name).items() if "health" not in path
        }
