"""What the customer's people meet: their own login, packed GPUs, an ingress, and backups that nobody has to ask for."""

import json
import re
import shutil

import pytest
import yaml

from tests.lab.core.common import LAB, ROOT
from tests.lab.drivers.driver import eventually, on
from tests.lab.drivers.kubernetes_driver import (
    API,
    CPU,
    FIRST,
    GPU,
    OTHER,
    get,
    kubectl,
    pod,
    pod_manifest,
    run,
    server,
)
from tests.lab.drivers.tenant_driver import id_token
from tests.lab.services import directory
from tests.support.helpers import design, files_of


def can(token, action):
    login = f"--server=https://{API}:6443 --certificate-authority=/etc/kubernetes/pki/ca.crt --token={token}"
    answer = on(CPU, f"kubectl {login} auth can-i {action} 2>&1 || true").splitlines()[-1]
    assert answer in ("yes", "no"), answer
    return answer == "yes"


def test_each_group_of_the_login_provider_has_its_rights_and_no_more():
    actions = ("create namespaces", "create pods -n kube-system", "create jobs", "list pods", "list nodes")
    expected = {"Cluster Admins": actions, "researchers": actions[2:], "finance": actions[3:], "sales": ()}
    for number, (group, allowed) in enumerate(expected.items()):
        with directory.having(f"person{number}", 4100 + number, group):
            token = id_token(f"person{number}")
        assert eventually(lambda token=token: tuple(each for each in actions if can(token, each))) == allowed


@pytest.mark.long
def test_the_kubeconfig_for_oidc_reaches_the_api_and_holds_no_secret(tmp_path):
    run("kubeconfig", railyard_output=str(tmp_path))
    settings = yaml.safe_load((tmp_path / "lab-oidc.kubeconfig").read_text())
    assert list(settings["users"][0]["user"]) == ["exec"]
    on(CPU, f"echo '{json.dumps(settings)}' > /run/oidc")
    assert "oidc:boss" in on(CPU, f"kubectl --kubeconfig /run/oidc --token={id_token('boss')} auth whoami")


@pytest.mark.parametrize("begun", [GPU, OTHER])
@pytest.mark.long
def test_pods_with_one_gpu_fill_the_node_that_is_begun(begun):
    names = [f"small{number}" for number in range(3)]
    with pod("first", begun, {"nvidia.com/gpu": 1}):
        kubectl("apply -f -", text="\n".join(pod_manifest(name, server({"nvidia.com/gpu": 1})) for name in names))
        try:
            kubectl(f"wait --for=condition=PodScheduled --timeout=120s pod {' '.join(names)}")
            assert {each["spec"]["nodeName"] for each in get(f"pods {' '.join(names)}")["items"]} == {begun}
        finally:
            kubectl(f"delete pod --now {' '.join(names)}")


def test_an_ingress_without_a_class_is_served():
    address = get("service traefik -n railyard-ingress")["spec"]["clusterIP"]
    with pod("site", GPU):
        kubectl("expose pod site --port=80 --target-port=8080")
        kubectl("create ingress site --rule='site.example/*=site:80'")
        assert get("ingress site")["spec"]["ingressClassName"] == "railyard"

        def is_served():
            assert kubectl(f"exec site -- wget -qO- -T3 --header 'Host: site.example' http://{address}") == "site"

        eventually(is_served)
        kubectl("delete ingress,service site")


def test_the_enforcer_of_policies_is_on_every_node_and_the_api_takes_the_storage_classes():
    """Neither program can be had for the lab."""
    assert get("daemonset railyard-network-policy -n kube-system")["status"]["desiredNumberScheduled"] == 6
    cluster = design(scheduler="kubernetes", gpu_nodes=2, storage={"servers": ["192.0.2.9"]})
    manifest = files_of(cluster, "t-ctl001", "kubernetes")["etc/kubernetes/railyard/manifests/volumes.yaml"]
    classes = [each for each in yaml.safe_load_all(manifest) if each["kind"] == "StorageClass"]
    accepted = kubectl("apply --dry-run=server --validate=strict -o name -f -", text=yaml.safe_dump_all(classes))
    assert [name.rpartition("/")[2] for name in accepted.split()] == ["shared", "local"]


def test_the_timers_backup_opens_with_an_admins_ssh_key():
    on(FIRST, "systemctl is-active railyard-backup.timer; systemctl start railyard-backup@lab")
    on(FIRST, f"umask 077; echo '{(LAB / 'id_ed25519').read_text()}' > /run/key")
    newest = "$(ls /var/backups/railyard/scheduled/*.age | tail -n 1)"
    assert "./etcd.db" in on(FIRST, f"age --decrypt --identity /run/key {newest} | tar --list --gzip").split()


def test_a_member_collects_every_metric_of_etcd_and_the_api_that_an_alert_uses():
    """This scenario has no exporters, so their collector runs from a copy."""
    shutil.copytree(ROOT / "plugins/module_utils", LAB / "shared/collector/module_utils", dirs_exist_ok=True)
    collect = "from module_utils.telemetry import control_plane; print(json.dumps(list(control_plane.samples())))"
    samples = json.loads(on(FIRST, f"cd /srv/shared/collector; python3 -B -c 'import json; {collect}'"))
    values = {name: value for name, value, _ in samples}
    alerts = (ROOT / "roles/telemetry/templates/etc/prometheus/alerts.yml.j2").read_text()
    used = set(re.findall(r"scheduler_(?:etcd|apiserver)_\w+", alerts))
    assert used and used <= values.keys()
    assert values["scheduler_etcd_server_has_leader"] == 1
