"""Output folders: one writer at a time, and nobody's work is destroyed."""

import multiprocessing
import os
import random
import signal

import pytest

from plugins.plugin_utils.common import output
from plugins.plugin_utils.common.output import OutputError
from tests.support.helpers import tree

FORK = multiprocessing.get_context("fork")


def write(root, files, **options):
    return output.write(root, files, check_mode=False, **options)


def write_set(root, files):
    with output.opened(root, check_mode=False) as folder:
        return folder.replace_set(output.entries({"marker": ""} | files), marker="marker")


def in_processes(*jobs):
    processes = [FORK.Process(target=job) for job in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


@pytest.mark.parametrize("writer", [write, write_set])
def test_our_own_files_are_replaced_and_a_second_run_changes_nothing(tmp_path, writer):
    assert writer(tmp_path, {"a/b.txt": "1"}).changed
    assert writer(tmp_path, {"a/b.txt": b"2"}).changed
    assert not writer(tmp_path, {"a/b.txt": "2"}).changed
    assert (tmp_path / "a/b.txt").read_text() == "2"


@pytest.mark.parametrize("writer", [write, write_set])
@pytest.mark.parametrize(("name", "says"), [("ours.csv", "was edited"), ("new.csv", "is in the way")])
def test_an_edited_or_foreign_file_stops_the_whole_write(tmp_path, writer, name, says):
    writer(tmp_path, {"first.txt": "1", "ours.csv": "1"})
    (tmp_path / name).write_text("mine")
    before = tree(tmp_path)
    with pytest.raises(OutputError, match=f"{name} {says}"):
        writer(tmp_path, {"first.txt": "2", "ours.csv": "1", "new.csv": "2"})
    assert tree(tmp_path) == before
    (tmp_path / name).unlink()
    assert writer(tmp_path, {"first.txt": "2", "ours.csv": "1", "new.csv": "2"}).changed


def test_reports_and_a_set_share_a_folder_but_not_a_name(tmp_path):
    write_set(tmp_path, {"devices.csv": "planned"})
    write(tmp_path, {"drift.txt": "none"})
    with pytest.raises(OutputError, match="is in the way"):
        write(tmp_path, {"devices.csv": "found"})
    assert write_set(tmp_path, {}).removed == ["devices.csv"]
    assert write(tmp_path, {"drift.txt": "some"}).changed


def test_a_link_is_neither_replaced_nor_followed(tmp_path):
    write(tmp_path / "out", {"a": "1"})
    (tmp_path / "out/a").rename(tmp_path / "a")
    (tmp_path / "out/a").symlink_to(tmp_path / "a")
    with pytest.raises(OutputError, match="was edited"):
        write(tmp_path / "out", {"a": "2"})


@pytest.mark.parametrize("name", ["../a", "/a", "a\nb", ""])
def test_a_name_stays_inside_the_folder(tmp_path, name):
    with pytest.raises(OutputError, match="plain name"):
        write(tmp_path, {name: "1"})


def test_check_mode_makes_nothing_and_refuses_the_same(tmp_path):
    assert output.write(tmp_path / "new", {"a": "1"}, check_mode=True).changed
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "a").write_text("mine")
    with pytest.raises(OutputError, match="is in the way"):
        output.check(tmp_path, ["a"])


def test_a_private_file_is_copied_from_a_path_for_its_owner_alone(tmp_path):
    (tmp_path / "source").write_text("secret")
    write(tmp_path / "out", {"copy": tmp_path / "source"}, private=True)
    assert ((tmp_path / "out/copy").read_text(), (tmp_path / "out/copy").stat().st_mode & 0o777) == ("secret", 0o600)


def test_an_old_report_is_copied_once_before_it_is_replaced(tmp_path):
    (tmp_path / "a").write_text("old")
    write(tmp_path, {"a": "new"}, is_old_report=lambda _, content: content == b"old")
    assert ((tmp_path / "a").read_text(), (tmp_path / "before-0.2.0/a").read_text()) == ("new", "old")
    (tmp_path / "a").write_text("old")
    with pytest.raises(OutputError, match="was edited"):
        write(tmp_path, {"a": "newer"}, is_old_report=lambda *_: True)


@pytest.mark.parametrize("writer", [write, write_set])
@pytest.mark.parametrize("seed", range(8))
def test_killed_runs_leave_nothing_that_blocks_the_next(tmp_path, writer, seed):
    chance = random.Random(seed)

    def killed(text, renames):
        replace, left = os.replace, iter(range(renames))

        def replace_or_die(*paths):
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            replace(*paths)

        os.replace = replace_or_die
        writer(tmp_path / "cut", dict.fromkeys(("a", "b/c", "d"), text))

    if seed % 2:
        writer(tmp_path / "cut", dict.fromkeys(("a", "b/c", "d"), "first"))
    for text in ("second", "third"):
        renames = chance.randrange(5)
        assert in_processes(lambda: killed(text, renames)) == [-signal.SIGKILL]  # noqa: B023
    for name in ("cut", "whole"):
        writer(tmp_path / name, {"a": "last"})
        writer(tmp_path / name, dict.fromkeys(("a", "b/c", "d"), "last"))
    assert tree(tmp_path / "cut") == tree(tmp_path / "whole")


def test_writers_take_turns(tmp_path):
    def count():
        for _ in range(10):
            with output.opened(tmp_path, check_mode=False) as folder:
                folder.write({"count": str(int((tmp_path / "count").read_text()) + 1)})

    write(tmp_path, {"count": "0"})
    assert in_processes(count, count, count) == [0, 0, 0]
    assert (tmp_path / "count").read_text() == "30"


def test_a_writer_that_never_ends_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_WAIT_SECONDS", 0)
    with output.locked(tmp_path), pytest.raises(OutputError, match="Another run is still writing"):
        write(tmp_path, {"a": "1"})
