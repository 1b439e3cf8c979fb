"""With the real systemd, podman, Open MPI, SSH, fio and routing. What the GPUs and NICs measure is simulated."""

import shutil

import pytest

from tests.lab.core.common import design
from tests.lab.drivers.burn_in_driver import FOLDER, GPU, OTHER, burn_in, faulty, holds, log_xid, report
from tests.lab.drivers.driver import eventually, on
from tests.support import report_links

LEFTOVERS = "pgrep -af '[a]ll_reduce_perf|[i]b_write_bw|[v]llm|[p]rted|[c]onmon|[r]ailyard.burn.in' || true"
CAPS = "nvidia-smi --query-gpu=power.limit --format=csv,noheader | sort -u"


@pytest.fixture
def folder(tmp_path):
    """A copy of the healthy lab's record."""
    yield shutil.copytree(FOLDER, tmp_path / "copy")
    on(GPU, "rm -f /var/lib/railyard/drain/holds.json")


def nothing_is_left(node):
    assert on(node, f"{LEFTOVERS}; podman ps -aq; ls /scratch; ls -d /run/railyard-burn-in 2>/dev/null || true") == ""
    assert on(node, CAPS) == "1100.00"


def links_to(folder, words, line):
    """Every link of the report arrives, and the failure that says `words` links to a line of a log with `line`."""
    assert any(line in text for text in report_links.lines_shown(folder, words))


def only_it_is_blamed(folder, words, line):
    links_to(folder, words, line)
    assert report(folder)["contracted"] == {GPU: "fail", OTHER: "pass"}
    assert words in holds(GPU)["failed-burn-in"]
    assert holds(OTHER) == {}
    nothing_is_left(GPU)


def test_a_healthy_lab_passes_every_test_but_its_short_soak_is_no_acceptance():
    found = report()
    assert (set(found["contracted"].values()), found["simulated"], found["verdict"]) == ({"pass"}, True, "not_proven")
    assert [each["reason"][:28] for each in found["obstacles"]] == ["HW-5, The soak was shortened"]
    assert "# Out of bounds values : 0 OK" in (FOLDER / found["collectives"][-1]["log"]).read_text()
    assert list(FOLDER.glob(f"logs/run001/*-across-the-spines/{GPU}.log"))
    assert report_links.follow(FOLDER) == []
    assert "SIM00017" in (FOLDER / "index.html").read_text()
    for node in (GPU, OTHER):
        assert holds(node) == {}
        nothing_is_left(node)


@pytest.mark.long
def test_a_slow_rail_is_named_with_its_cable_and_a_retest_borrows_a_partner(folder):
    (cable,) = (link for link in design().links if (link.a, link.a_port) == (GPU, "rail3p1"))
    with faulty(GPU, "slow-rail"):
        run = burn_in(folder=folder, limit=GPU, fails=True, again=True, tests=["HW-2"])
    assert run.says(f"to {cable.b} {cable.b_port} (rack {design().places[cable.b].rack} U")
    only_it_is_blamed(folder, "rail3p1: the rate is 131.4 Gb/s, below 360", " 131.40 ")
    burn_in(folder=folder, limit=GPU, tests=["HW-2"])
    assert holds(GPU) == holds(OTHER) == {}
    assert [(each["subject"], each["attempt"]) for each in report(folder)["results"] if each["verdict"] == "fail"] == [
        (GPU, 2)
    ]


@pytest.mark.parametrize(
    ("fault", "test", "words", "line"),
    [
        ("nvlink-down", "HW-4", "17 links are up on GPU 3, not 18", "Link 5: <inactive>"),
        ("missing-gpu", "HW-4", "is missing or cannot be read", "pci.bus_id"),
        ("wrong-values", "HW-1", "it computed wrong values", " 4096"),
        pytest.param("hang", "HW-1", "it hung, and was ended", "# it hung", marks=pytest.mark.long),
    ],
)
def test_a_fault_of_the_node_quarantines_it_alone(folder, fault, test, words, line):
    with faulty(GPU, fault):
        limit = {"limit_seconds": 5} if fault == "hang" else {}
        burn_in(folder=folder, limit=GPU, fails=True, again=True, tests=[test], **limit)
    only_it_is_blamed(folder, words, line)


def test_a_soak_outlives_the_playbook_and_an_xid_ends_it(folder):
    long = {"folder": folder, "limit": GPU, "tests": ["HW-5"], "soak_hours": 0.1}
    assert burn_in(again=True, wait=False, **long).says("1 nodes are soaking")

    def under_load():
        assert (
            on(GPU, "nvidia-smi --query-gpu=power.limit,utilization.gpu --format=csv,noheader | sort -u")
            == "1000.00, 100"
        )

    eventually(under_load)
    log_xid(GPU, 79)
    burn_in(fails=True, **long)
    # The health service only reports here, and would act on this in a later scenario.
    on(GPU, "systemctl stop railyard-health; rm -r /var/lib/railyard/health; systemctl start railyard-health")
    assert "Xid 79" in holds(GPU)["failed-burn-in"]
    links_to(folder, "Xid 79", "Xid 79 on GPU")
    assert holds(OTHER) == {}
    nothing_is_left(GPU)


def test_a_node_with_a_job_is_refused_and_check_mode_touches_nothing(tmp_path):
    on(GPU, "systemd-run --collect --unit=job --property=StandardInput=file:/dev/nvidia0 sleep 900")
    try:
        assert burn_in(folder=tmp_path / "a", limit=GPU, fails=True).says(f"{GPU} was left out: it runs sleep")
        assert burn_in("--check", folder=tmp_path / "b", limit=OTHER).says(f"{OTHER}: GPUs, NVLinks")
    finally:
        on(GPU, "systemctl stop job")
    assert (holds(GPU), holds(OTHER), (tmp_path / "b").exists()) == ({}, {}, False)


@pytest.mark.long
def test_a_gpu_that_answers_differently_is_a_suspect_of_corruption(folder):
    with faulty(GPU, "corruption"):
        burn_in(folder=folder, limit=GPU, fails=True, again=True, tests=["HW-5"])
    assert "GPU 5 answered the same prompts differently" in holds(GPU)["corruption"]
    links_to(folder, "silent corruption", "# GPU 5 answered the probes")
