"""The `slurm` scenario holds the same comparison against a real controller."""

import pytest

from plugins.module_utils.scheduler.slurm import partitions

SHOWN = "PartitionName=gpu AllowGroups=ALL Default=YES QoS=N/A DefaultTime=NONE MaxTime=UNLIMITED Nodes=n[1-2] State=UP"


@pytest.fixture
def cluster(tmp_path, monkeypatch, tool):
    monkeypatch.setattr(partitions, "CONFIG", tmp_path / "slurm.conf")

    def converge(settings, shown, jobs=""):
        partitions.CONFIG.write_text(f"PartitionName=gpu Nodes=n[1-2] Default=YES {settings}\n")
        tool("scontrol", f"case $* in ping) echo 'Slurmctld(primary) at c is UP';; *partitions) echo '{shown}';; esac")
        tool("squeue", f"echo {jobs}")
        tool("sinfo")
        outcome = partitions.converge(check_mode=False)
        assert outcome["changed"] == ("scontrol reconfigure" in tool.calls())
        return outcome

    return converge


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("7-0", "7-00:00:00"),
        ("90", "01:30:00"),
        ("1:01", "00:02:00"),
        ("1-2:3", "1-02:03:00"),
        ("infinite", "UNLIMITED"),
    ],
)
def test_a_limit_in_other_words_is_no_difference(cluster, written, shown):
    assert not cluster(f"maxtime={written}", f"{SHOWN} MaxTime={shown}")["changed"]


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        (f"{SHOWN} MaxTime=00:05:00", "gpu has MaxTime=00:05:00, not UNLIMITED"),
        (f"{SHOWN} DenyAccounts=vision", "gpu has DenyAccounts=vision, not none"),
        (f"{SHOWN}\nPartitionName=mine State=UP", "mine is not in slurm.conf"),
        ("", "gpu is missing"),
    ],
)
def test_a_change_by_hand_is_undone(cluster, shown, said):
    assert said in cluster("", shown)["diff"][0]["prepared"]


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        (f"{SHOWN} State=DRAIN MaxTime=00:05:00", "gpu was set to State=DRAIN by hand; gpu has MaxTime"),
        (f"{SHOWN}\nPartitionName=mine State=UP", "mine is not in slurm.conf, and has jobs"),
    ],
)
def test_nothing_is_undone_that_would_reopen_a_partition_or_end_a_job(cluster, shown, said):
    outcome = cluster("", shown, jobs="7")
    assert not outcome["changed"]
    assert said in outcome["warnings"][0]
