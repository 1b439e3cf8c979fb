"""Signed approvals, with the real ssh-keygen."""

import json
import subprocess

import pytest

from plugins.module_utils.core.errors import NodeError
from plugins.plugin_utils.bundle import writer
from plugins.plugin_utils.change import enforcement
from plugins.plugin_utils.common import output
from plugins.plugin_utils.rendering.role import RenderError
from plugins.plugin_utils.run import cache
from plugins.plugin_utils.schema.problems import SpecError
from tests.support.helpers import design, tree
from tests.support.review_inputs import sign
from tests.support.signed_cluster import Cluster


@pytest.fixture
def cluster(tmp_path, node, monkeypatch):
    monkeypatch.setattr(cache.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    cluster = Cluster(tmp_path)
    cluster.edit("ana")
    cluster.write("first", signer="ana")
    return cluster


def test_only_an_approvers_signature_of_this_manifest_counts_even_in_an_emergency(cluster, tmp_path):
    def refused(says):
        with pytest.raises(RenderError, match=says):
            cluster.run("first", railyard_emergency="It burns down")

    signature = tmp_path / "first" / writer.SIGNATURE
    signature.unlink()
    refused("is not signed. Fix: have ana sign")
    for_git = ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", tmp_path / "ana", signature.with_suffix("")]
    subprocess.run(for_git, check=True)
    refused("is not a signature of this manifest by ana")
    sign(tmp_path / "first", tmp_path / "eve")
    refused("is not a signature of this manifest by ana")
    signature.write_text("Approved.")
    refused("is not a signature of this manifest by ana")
    assert not cluster.record.exists()
    sign(tmp_path / "first", tmp_path / "ana")
    cluster.run("first")


@pytest.mark.parametrize("name", ["index.html", "conformance.csv"])
def test_what_the_customer_read_cannot_be_changed_afterwards(cluster, tmp_path, name):
    root = tmp_path / "first"
    (root / name).write_text("Something else")
    with pytest.raises(RenderError, match=f"{name} was edited"):
        cluster.run("first")
    sums = subprocess.run(["sha256sum", *writer.listed(root)], cwd=root, capture_output=True, check=True)
    (root / output.MANIFEST).write_bytes(sums.stdout)
    with pytest.raises(RenderError, match="is not a signature of this manifest"):
        cluster.run("first")


def test_a_signature_counts_with_the_line_ends_of_mail(cluster, tmp_path):
    signature = tmp_path / "first" / writer.SIGNATURE
    signature.write_text(signature.read_text(), newline="\r\n")
    cluster.run("first")
    assert json.loads(cluster.record.read_text())["signers"]


def test_a_manifest_without_the_page_is_no_approval(cluster, tmp_path):
    digests = {name: digest for name, digest in writer.listed(tmp_path / "first").items() if name != "index.html"}
    (tmp_path / "first" / output.MANIFEST).write_bytes(output.listing(digests.items()))
    sign(tmp_path / "first", tmp_path / "ana")
    with pytest.raises(RenderError, match=r"lacks index\.html"):
        cluster.run("first")


@pytest.mark.parametrize("names", [("eve",), ("ana", "eve"), ()])
def test_editing_the_approvers_is_no_way_around_them(cluster, names):
    cluster.run("first")
    cluster.edit(*names)
    with pytest.raises(RenderError, match="the approvers in the spec are not those of"):
        cluster.run("first")
    with pytest.raises(RenderError, match="takes only a bundle that ana has signed"):
        enforcement.refuse_without_bundle(cluster.variables)
    cluster.write("planned", after="first", signer="eve")
    cluster.write("rendered", signer="eve" if names else None)
    for name in ("planned", "rendered"):
        with pytest.raises(RenderError, match="Fix: have ana sign"):
            cluster.run(name, railyard_emergency="It burns down")
    cluster.record.unlink()
    with pytest.raises(RenderError, match="Fix: have ana sign"):
        cluster.run("planned")
    with pytest.raises(NodeError, match="its approvers have not signed"):
        cluster.run("rendered", railyard_emergency="It burns down")


def test_approvers_hand_over_and_a_node_that_was_away_catches_up(cluster, tmp_path):
    cluster.run("first")
    cluster.edit("ben")
    cluster.write("second", after="first", signer="ana")
    assert "It changes who approves" in (tmp_path / "second/change.html").read_text()
    cluster.run("second", reaches_node=False)
    cluster.run("second", reaches_node=False)
    cluster.edit()
    cluster.write("third", after="second", signer="ana")
    with pytest.raises(RenderError, match="Fix: have ben sign"):
        cluster.run("third")
    sign(tmp_path / "third", tmp_path / "ben")
    assert "no bundle needs a signature" in (tmp_path / "third/change.html").read_text()
    cluster.run("third")
    cluster.run("third")
    cluster.edit(customer="Another")
    cluster.write("fourth", after="third")
    cluster.run("fourth")
    enforcement.refuse_without_bundle(cluster.variables)


def test_a_cluster_with_an_unsigned_approval_takes_on_approvers(cluster, tmp_path):
    cluster.edit()
    cluster.write("unsigned")
    cluster.run("unsigned")
    assert json.loads(cluster.record.read_text()).keys() == {"format", "cluster", "bundle"}
    cluster.edit("ana", "ben")
    with pytest.raises(RenderError, match="the approvers in the spec are not those of"):
        cluster.run("unsigned")
    cluster.write("next", after="unsigned")
    with pytest.raises(RenderError, match="have ana or ben sign"):
        cluster.run("next")
    sign(tmp_path / "next", tmp_path / "ben")
    cluster.run("next")


def test_the_page_has_the_fingerprint_and_a_signed_bundle_is_not_rendered_over(cluster, tmp_path):
    listed = subprocess.run(["ssh-keygen", "-l", "-f", tmp_path / "ana.pub"], capture_output=True, check=True)
    before = tree(tmp_path / "first")
    assert listed.stdout.split()[1] in before["index.html"]
    cluster.write("first")
    cluster.edit("ana", customer="Another")
    with pytest.raises(RenderError, match="holds a signed bundle"):
        cluster.write("first")
    assert tree(tmp_path / "first") == before


def test_an_approver_needs_a_key():
    with pytest.raises(SpecError, match=r"approvers\[0\]\.keys: is empty"):
        design(approvers=[{"name": "ana", "keys": []}])
