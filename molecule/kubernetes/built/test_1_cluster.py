"""What the built cluster offers. Its GPUs and rails are simulated."""

import base64
import json
import re
from ipaddress import ip_network

import pytest
import yaml

from tests.lab.core.common import LAB
from tests.lab.drivers.driver import capture, eventually, on, silenced
from tests.lab.drivers.kubernetes_driver import (
    API,
    CPU,
    FIRST,
    GPU,
    OTHER,
    SECOND,
    get,
    kubectl,
    pod,
    pod_manifest,
    server,
)
from tests.support.helpers import design, files_of
from tests.support.samples import needs_samples

EVERYTHING = {"nvidia.com/gpu": 8} | {f"nvidia.com/rail{rail}p{plane}": 1 for rail in range(8) for plane in (0, 1)}
HOME = "/etc/kubernetes/railyard"
STRICTLY = "apply --server-side --force-conflicts --dry-run=server --validate=strict -f -"


def fetch(name, address):
    return on(
        name,
        f"python3 -c 'import urllib.request as u; print(u.urlopen(\"http://{address}\", timeout=3).read().decode())'",
    )


def test_a_pod_gets_all_gpus_and_rails_and_is_reached_by_address_name_and_load_balancer():
    with pod("train", GPU, EVERYTHING) as address, pod("client", CPU):
        assert address.startswith("10.136.0.")
        kubectl(f"exec client -- ping -c1 -w5 -s 8972 {address}")
        kubectl("expose pod train --port=80 --target-port=8080 --type=LoadBalancer")
        # What MetalLB's controller would do.
        given = {"status": {"loadBalancer": {"ingress": [{"ip": "10.3.0.128"}]}}}
        kubectl(f"patch service train --subresource=status --type=merge -p '{json.dumps(given)}'")

        def reached():
            assert kubectl("exec client -- wget -qO- -T3 http://train.default.svc.cluster.local") == "train"
            assert fetch("lab-fe-leaf001", "10.3.0.128") == "train"

        eventually(reached)
        kubectl("delete service train")
    assert get(f"node {OTHER}")["metadata"]["labels"].items() >= {
        ("railyard.cluster/rack", "g001"),
        ("railyard.cluster/leaf-group", "000"),
    }


@pytest.mark.parametrize("name", [FIRST, SECOND, GPU])
def test_coredns_is_given_the_resolvers_behind_the_stub_which_no_pod_can_reach(name):
    settings = json.loads(kubectl(f"get --raw /api/v1/nodes/{name}/proxy/configz"))["kubeletconfig"]
    assert on(name, f"grep ^nameserver {settings['resolvConf']} | sort -u") == "nameserver 10.4.0.2"


def test_a_users_pod_runs_under_runc_with_nccls_settings_and_is_otherwise_what_containerd_makes():
    runtime_class = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}}
    kubectl("apply -f -", text=json.dumps(runtime_class | {"handler": "nvidia"}))  # The GPU Operator makes this.
    with pod("job", GPU):
        inside = kubectl("exec job -- cat /etc/nccl.conf")
        assert kubectl("exec job -- sh -c 'ulimit -n'") != "1024"
        lockable = "grep 'Max locked memory' /proc/{}/limits"
        containerds = on(GPU, lockable.format("$(systemctl show --value -p MainPID containerd)"))
        assert kubectl(f"exec job -- {lockable.format('self')}") == containerds
        on(GPU, "test ! -e /run/nvidia-runtime-was-used")
    with pod("named", GPU, {"nvidia.com/gpu": 1}, runtimeClassName="nvidia"):
        on(GPU, "test -e /run/nvidia-runtime-was-used")
        assert kubectl("exec named -- cat /etc/nccl.conf") == inside
    for limits in ({}, {"nvidia.com/gpu": 0}):
        without_gpu = pod_manifest("none", server(limits) | {"runtimeClassName": "nvidia"})
        with pytest.raises(AssertionError, match="would see them all"):
            kubectl(STRICTLY, text=without_gpu)
    kubectl(f"-n gpu-operator {STRICTLY}", text=without_gpu)
    assert inside == on(GPU, "cat /etc/nccl-pods.conf")
    assert on(GPU, "grep NCCL_IB_TC /etc/nccl.conf") in inside.splitlines()

    ours = json.loads(on(GPU, "cat /etc/containerd/railyard-spec.json"))
    theirs = json.loads(on(GPU, "ctr oci spec"))
    assert ours["mounts"].pop()["destination"] == "/etc/nccl.conf"
    del theirs["process"]["rlimits"], theirs["linux"]["cgroupsPath"]  # containerd drops the one, and sets the other.
    assert ours == theirs | {"ociVersion": ours["ociVersion"]}


def test_a_job_namespace_refuses_the_hosts_network_paths_and_privileges_but_takes_the_examples_pods():
    privileged = server()["containers"][0] | {"securityContext": {"privileged": True}}
    for fields in (
        {"hostNetwork": True},
        {"volumes": [{"name": "host", "hostPath": {"path": "/srv"}}]},
        {"containers": [privileged]},
    ):
        with pytest.raises(AssertionError, match='violates PodSecurity "baseline'):
            kubectl(STRICTLY, text=pod_manifest("job", server() | fields))
    example = yaml.safe_load(on(FIRST, f"cat {HOME}/examples/nccl-test.yaml"))
    for replica in example["spec"]["mpiReplicaSpecs"].values():
        kubectl(STRICTLY, text=pod_manifest("job", replica["template"]["spec"]))


def test_a_pod_reaches_each_rail_by_that_rail_and_rdma_reaches_any_by_its_own():
    """With the real CNI plugins and kernel. A veth stands for each virtual function, and static IPAM for the pool."""
    objects = list(yaml.safe_load_all(on(FIRST, f"cat {HOME}/manifests/rails.yaml")))
    specs = {(each["kind"], each["metadata"]["name"]): each["spec"] for each in objects}

    def attach(rail):
        pool = specs["CIDRPool", rail]
        own, peer = pool["staticAllocations"]
        address = {
            "address": f"{ip_network(own['prefix'])[3]}/{pool['perNodeNetworkPrefix']}",
            "gateway": own["gateway"],
        }
        ipam = {"type": "static", "addresses": [address], "routes": pool["routes"]}
        chain = [{"type": "host-device", "device": f"v{rail}", "ipam": ipam}]
        chain += json.loads(f"[{specs['SriovNetwork', rail]['metaPlugins']}]")
        on(CPU, f"ip link add v{rail} type veth peer name w{rail}; ip link set w{rail} up")
        call = f"CNI_COMMAND=ADD CNI_CONTAINERID=pod CNI_NETNS=/run/netns/pod CNI_IFNAME={rail} CNI_PATH=/usr/lib/cni"
        earlier = {}
        for plugin in chain:
            given = json.dumps({"cniVersion": "1.0.0", "name": rail} | plugin | earlier)
            earlier = {"prevResult": json.loads(on(CPU, f"echo '{given}' | {call} /usr/lib/cni/{plugin['type']}"))}
        return own["gateway"], ip_network(peer["prefix"])[3]

    def gateway_to(question):
        return json.loads(on(CPU, f"nsenter --net=/run/netns/pod ip -json route get {question}"))[0].get("gateway")

    on(CPU, "ip netns add pod")
    try:
        rails = {rail: attach(rail) for rail in ("rail0p0", "rail1p0")}
        for rail, (gateway, peer) in rails.items():
            assert gateway_to(peer) == gateway
            assert [gateway_to(f"{other} oif {rail}") for _, other in rails.values()] == [gateway, gateway]
    finally:
        on(CPU, "ip netns delete pod")


def test_secrets_are_encrypted_and_audited_and_no_token_is_left():
    kubectl("create secret generic plans --from-literal=marker=hunter2xyz --dry-run=client -o yaml > /run/s", FIRST)
    kubectl("apply --server-side --server=https://127.0.0.1:6443 -f /run/s", FIRST)
    on(FIRST, "grep -rqa 'k8s:enc:secretbox' /var/lib/etcd/member/wal")
    plain = f"-e hunter2xyz -e {base64.b64encode(b'hunter2xyz').decode()}"
    assert on(FIRST, f"grep -rla {plain} /var/lib/etcd /var/log/kubernetes || true") == ""
    eventually(
        lambda: on(
            FIRST,
            """grep -q '"resource":"secrets","namespace":"default","name":"plans"' /var/log/kubernetes/audit.log""",
        )
    )
    secrets = get("secrets -n kube-system")["items"]
    assert not [
        s for s in secrets if "usage-bootstrap-authentication" in s["data"] or s["metadata"]["name"] == "kubeadm-certs"
    ]
    for name in (FIRST, SECOND, GPU):
        assert not re.search(r"[ ='][a-z0-9]{6}\.[a-z0-9]{16}\b", on(name, "journalctl -o cat | grep -v kubelet"))


@needs_samples
@pytest.mark.parametrize("fabric", ["sn5610", "q3400"])
def test_the_api_server_accepts_every_operator_resource_strictly(fabric):
    files = files_of(design(scheduler="kubernetes", gpu_nodes=2, fabric={"switch": fabric}), "t-ctl001", "kubernetes")
    paths = (f"{HOME[1:]}/manifests/{name}.yaml" for name in ("nic-cluster-policy", "rails"))
    texts = [files[path] for path in paths if files.get(path)]
    # The chart makes its ClusterPolicy from these sections of the values.
    values = yaml.safe_load(files[f"{HOME[1:]}/values/gpu-operator.yaml"])
    required = ("daemonsets", "dcgm", "gfd", "nodeStatusExporter", "operator")
    spec = {name: {} for name in required} | {
        name: section for name, section in values.items() if name not in ("nfd", "node-feature-discovery")
    }
    policy = {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "metadata": {"name": "all"}, "spec": spec}
    accepted = kubectl(STRICTLY, text="---\n".join([*texts, yaml.safe_dump(policy)]))
    assert len(accepted.splitlines()) == (2 + 48 if fabric == "sn5610" else 2)
    with pytest.raises(AssertionError, match="not declared in schema"):
        kubectl(STRICTLY, text=texts[0].replace("\nspec:", "\nspec:\n  noSuchField: 1"))


@needs_samples
@pytest.mark.parametrize("path", ["manifests/load-balancers", "manifests/queues", "examples/nccl-test"])
def test_metallbs_kueues_and_the_mpi_operators_objects_meet_their_real_crds(path):
    objects = list(yaml.safe_load_all(on(FIRST, f"cat {HOME}/{path}.yaml")))
    assert len(kubectl(STRICTLY, text=yaml.safe_dump_all(objects)).splitlines()) == len(objects) > 0
    for each in objects:
        with pytest.raises(AssertionError, match="not declared in schema"):
            kubectl(STRICTLY, text=json.dumps(each | {"spec": each["spec"] | {"noSuchField": 1}}))


def test_the_example_job_can_be_submitted():
    kubectl("create -f /etc/kubernetes/railyard/examples/nccl-test.yaml")
    assert get("mpijob nccl-test")["spec"]["slotsPerWorker"] == 8
    kubectl("delete mpijob nccl-test")


@pytest.mark.long
def test_capture_understands_a_member(tmp_path):
    parsed = capture(tmp_path, LAB / "kubernetes.yml", FIRST)
    assert {"Kubernetes nodes", "Kubernetes pods", "Kubernetes' GPUs in use", "containerd"} <= parsed
    assert "etcd and the API server" in parsed


@pytest.mark.long
def test_the_api_survives_the_loss_of_a_member_whose_address_goes_with_its_health(theirs):
    def every_request_works():
        on(CPU, f"for n in $(seq 12); do {theirs} annotate --overwrite namespace default n=$n; done")
        route = json.loads(on("lab-fe-leaf001", f"ip -json route show {API}"))
        assert len(route[0]["nexthops"]) == 2

    with silenced(FIRST):
        eventually(every_request_works)
        eventually(lambda: on(FIRST, f"! ip address show lo | grep -w {API}"))
