"""Our way from inputs to configs, which is all that counts of pyavd. It prints the CPU-seconds a device."""

import time

from plugins.plugin_utils.bundle.contents import device_files
from plugins.plugin_utils.design import build
from tests.support.helpers import ROOT
from tests.support.review_inputs import resolved

started = time.process_time()
design = build.design((ROOT / "inventories/reference-288/cluster.yml").read_bytes())
assert any("router bgp" in text for text in [file.content for _, _, file in device_files(resolved(design))])
print((time.process_time() - started) / len(design.devices))
