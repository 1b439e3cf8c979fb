"""Drains, and a snapshot."""

import base64
import json

import pytest
import yaml

from tests.lab.drivers.burn_in_driver import log_xid
from tests.lab.drivers.driver import boot_id, eventually, on
from tests.lab.drivers.kubernetes_driver import (
    CPU,
    FIRST,
    GPU,
    MEMBERS,
    OTHER,
    all_are_ready,
    get,
    kubectl,
    pod,
    run,
    server,
)


def cordoned(node):
    return get(f"node {node}")["spec"].get("unschedulable", False)


@pytest.mark.long
def test_drift_names_an_object_that_was_changed_by_hand():
    label = "label --overwrite namespace gpu-operator pod-security.kubernetes.io/enforce="
    kubectl(f"{label}baseline")
    try:
        log = run("drift", "--skip-tags=bmc", limit=FIRST, fails=True)
    finally:
        kubectl(f"{label}privileged")
    assert log.says("v1.Namespace..gpu-operator:")
    assert log.says("+ pod-security.kubernetes.io/enforce: baseline")
    assert log.log.count("Kubernetes' objects of") == 1


@pytest.mark.long
def test_a_drain_moves_a_service_waits_for_a_job_and_leaves_an_administrators_cordon():
    template = {
        "metadata": {"labels": {"app": "web"}},
        "spec": server() | {"nodeSelector": {"kubernetes.io/hostname": GPU}},
    }
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    kubectl(
        "apply -f -",
        text=json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}),
    )
    with pod("train", GPU, {"nvidia.com/gpu": 8}):
        eventually(lambda: kubectl("wait --for=condition=Available --timeout=20s deployment/web"))
        log = run(
            "drain",
            limit=GPU,
            fails=True,
            railyard_reason="a test",
            railyard_owner="kim",
            railyard_drain_seconds=1,
        )
        assert log.says("the pod default/train")
        eventually(lambda: kubectl("get pods -l app=web | grep Pending"))
        assert get("pod train")["status"]["phase"] == "Running"
    kubectl("delete deployment web")
    kubectl(f"cordon {OTHER}")
    kubectl(f"uncordon {GPU}")
    resumed = run("resume", limit=f"{GPU},{OTHER}", fails=True, railyard_owner="kim")
    assert resumed.says(f"{GPU} takes work.")
    assert resumed.says(f"kubectl uncordon {OTHER}")
    assert (cordoned(GPU), cordoned(OTHER)) == (False, True)
    assert "railyard.cluster/drain" not in get(f"node {GPU}")["metadata"]["annotations"]
    kubectl(f"uncordon {OTHER}")


def test_a_fault_cordons_and_taints_the_node_with_a_login_that_can_do_no_more(tmp_path):
    def taints():
        return {taint["key"] for taint in get(f"node {GPU}")["spec"].get("taints", ())}

    def is_out():
        assert (cordoned(GPU), "railyard.cluster/quarantine" in taints()) == (True, True)

    on(GPU, "systemctl start railyard-health")
    log_xid(GPU, 48)
    eventually(is_out)
    for forbidden in (
        f"""patch node {OTHER} -p '{{"spec": {{"unschedulable": true}}}}'""",
        f"label node {GPU} a=b",
        f"annotate node {GPU} a=b",
        f"taint node {GPU} railyard.cluster/quarantine:NoExecute",
        f"delete node {GPU}",
        "get pods",
        "get secrets",
    ):
        with pytest.raises(AssertionError, match=r"health service may|Forbidden"):
            on(GPU, f"kubectl --kubeconfig /etc/kubernetes/health.conf {forbidden}")
    run("release", limit=GPU, railyard_output=str(tmp_path), burn_in_tests=["HW-4"])
    assert (cordoned(GPU), "railyard.cluster/quarantine" in taints()) == (False, False)


@pytest.mark.long
def test_maintain_reboots_a_node_and_gives_it_back():
    before = boot_id(GPU)
    run("maintain", limit=GPU, railyard_reboot=True)
    assert (cordoned(GPU), boot_id(GPU) == before) == (False, False)


@pytest.mark.long
def test_a_snapshot_restores_all_but_a_leavers_rights_and_its_key_is_never_logged(tmp_path):
    kubectl("create secret generic before --from-literal=a=b")
    kubectl("create clusterrolebinding customer:gone --clusterrole=cluster-admin --user=customer:gone")
    kubectl("label clusterrolebinding customer:gone railyard.cluster/listed=true")
    logs = run("backup", "-vvv", railyard_output=str(tmp_path)).log
    (archive,) = tmp_path.glob("lab-kubernetes/*.tar.gz.age")
    kubectl("delete secret before")
    kubectl("create secret generic after --from-literal=a=b")
    logs += run("restore", "-vvv", railyard_backup=str(archive), railyard_confirm="lab").log

    def as_it_was():
        names = {secret["metadata"]["name"]: secret["data"] for secret in get("secrets")["items"]}
        assert (names.get("before"), "after" in names) == ({"a": "Yg=="}, False)
        assert "customer:gone" not in kubectl("get clusterrolebindings -o name")

    eventually(as_it_was)
    with pod("again", CPU):
        again = run("kubernetes", "-vvv", "--check", limit=f"{FIRST},{GPU}")
    key = on(FIRST, "grep -o '[A-Za-z0-9]*=' /etc/kubernetes/policies/encryption.yaml")
    assert len(key) == 44
    assert key not in logs + again.log
    assert again.count("changed") == {}


@pytest.mark.long
def test_one_run_removes_a_leavers_access_and_what_is_switched_off_but_not_under_a_job(theirs):
    login = on(CPU, "cat /run/theirs")
    certificate = base64.b64decode(yaml.safe_load(login)["users"][0]["user"]["client-certificate-data"]).decode()
    subject = on(CPU, f"echo '{certificate}' | openssl x509 -noout -subject -nameopt RFC2253")
    assert subject.startswith("subject=CN=customer:platform:")
    assert "O=" not in subject
    on(FIRST, "test ! -e /etc/kubernetes/super-admin.conf")
    name = subject.removeprefix("subject=CN=")
    eventually(lambda: on(CPU, f"{theirs} create rolebinding team --clusterrole=view --user={name} --user=other"))
    kubectl("create -f /etc/kubernetes/railyard/examples/nccl-test.yaml")
    watch = "kubectl --kubeconfig /run/theirs get --raw '/api/v1/pods?watch=1'"
    on(CPU, f"systemd-run --quiet --collect --unit=a-watch {watch}")
    find_watch = """grep -h '"verb":"watch".*customer:platform' /var/log/kubernetes/audit.log || true"""

    def is_watching():
        assert any(on(member, find_watch) for member in MEMBERS)

    eventually(is_watching)

    assert run("access", limit=",".join(MEMBERS), kubernetes_other_users=[]).count("changed")
    eventually(lambda: on(CPU, "! systemctl is-active a-watch"))
    eventually(all_are_ready)

    less = {"kubernetes_other_users": [], "kubernetes_kueue": False, "kubernetes_mpi_operator": False}
    done = run("kubernetes", limit=FIRST, kubernetes_job_namespaces=["research"], **less)

    eventually(lambda: on(CPU, f"{theirs} get pods 2>&1 | grep Forbidden"))
    assert [subject["name"] for subject in get("rolebinding team")["subjects"]] == ["other"]
    assert "kueue" not in kubectl("get customresourcedefinitions,secrets -A -o name")
    assert {network["spec"]["networkNamespace"] for network in get("sriovnetworks -A")["items"]} == {"research"}
    assert done.says("The MPI Operator is switched off, but stays while it has the MPIJob default/nccl-test")
    kubectl("get deployment -n mpi-operator mpi-operator")
    kubectl("delete mpijob nccl-test")
