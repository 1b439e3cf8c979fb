"""A first build of the lab. Each release builds its own, since the stand-ins of one do not suit the other."""

import os
import subprocess
import sys
import time

from tests.support import release
from tests.support.helpers import ROOT

from .measuring import report


def _seconds(root):
    def lab(command):
        environment = os.environ | release.settings(root)
        subprocess.run([sys.executable, "-m", "tests.lab", command], cwd=root, env=environment, check=True)

    try:
        lab("up")
        started = time.monotonic()
        lab("build")
        return time.monotonic() - started
    finally:
        lab("down")


def building():
    before = _seconds(release.checkout())
    now = _seconds(ROOT)
    yield report("Build the lab's switches and nodes with 0.1.0, seconds", before)
    yield report("Build the lab's switches and nodes, seconds", now)
    yield report("  as a share of 0.1.0's", now / before)
