"""Stands for every node: it runs nothing, and answers each module as a node does that has nothing to change.

RAILYARD_ANSWERS names a JSON file with other answers, by host or for `all`. Each module's host, name and arguments
are appended to the file that RAILYARD_CALLS names.
"""

DOCUMENTATION = """
name: answering
short_description: Answers in place of a node
extends_documentation_fragment: [connection_pipelining]
"""

import ast
import json
import os
import re
import time
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import ConnectionBase

SETTLED = {"changed": False, "settled": True, "restart": False, "in_service": True, "secrets": {}}
SETTLED |= {name: [] for name in ("needs", "actions", "scheduler_needs", "jobs", "holds", "roles")}
SETTLED |= {"reports": [{}], "pinned": {}, "versions": {}, "certificate": None, "in_order": False, "addresses": {}}


def record(host, wrapper):
    module = re.search(r"^module_fqn='.*\.(\w+)',", wrapper, re.MULTILINE)[1]
    params = json.loads(ast.literal_eval(re.search(r"^params=(.*),$", wrapper, re.MULTILINE)[1]))
    with open(os.environ["RAILYARD_CALLS"], "a") as calls:
        calls.write(json.dumps([host, module, params["ANSIBLE_MODULE_ARGS"]]) + "\n")


class Connection(ConnectionBase):
    transport = "answering"
    has_pipelining = always_pipeline_modules = True

    def _connect(self):
        return self

    def exec_command(self, cmd, in_data=None, sudoable=True):
        given = (
            json.loads(Path(os.environ["RAILYARD_ANSWERS"]).read_bytes()) if "RAILYARD_ANSWERS" in os.environ else {}
        )
        answer = given.get(self._play_context.remote_addr, given.get("all", {}))
        if "RAILYARD_CALLS" in os.environ:
            record(self._play_context.remote_addr, in_data.decode())
        if "unreachable" in answer:
            raise AnsibleConnectionFailure(answer["unreachable"])
        if "hang" in answer:
            time.sleep(300)
        return 0, json.dumps(SETTLED | answer).encode(), b""

    def put_file(self, in_path, out_path):
        raise AnsibleConnectionFailure("This connection has no files.")

    fetch_file = put_file

    def close(self):
        pass
