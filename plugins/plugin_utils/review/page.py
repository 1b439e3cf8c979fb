"""The bundle's index.html: one file, which needs its script only for the search and for the text of the configs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ..common import html
from ..design.model import Design
from ..design.stages import floor
from ..export.records import Inventory
from . import address_plan, diagrams, elevations, failure_impact, labels, search_index
from .configs.summary import Configs
from .conformance_item import Item
from .csv_files import Part
from .verdict import verdict


def render(
    design: Design,
    inventory: Inventory,
    *,
    search: search_index.SearchIndex,
    bill: Sequence[Part],
    items: Sequence[Item],
    configs: Configs,
    bundle_id: str,
    has_notice: bool,
) -> bytes:
    parts_by_item = defaultdict(list)
    for part in bill:
        parts_by_item[part.category, part.item].append(part)
    pools = list(address_plan.pools(design))
    other_addresses = list(address_plan.other_addresses(design, inventory))
    known_addresses = [*other_addresses, *((pool.prefix, f"the pool {pool.name}") for pool in pools)]
    return html.render_encoded(
        "review/templates/page.html.j2",
        design=design,
        spec=design.spec,
        inventory=inventory,
        bundle_id=bundle_id,
        has_notice=has_notice,
        approvers=design.spec.approvers,
        signers=(),
        items=items,
        verdict=verdict(items),
        configs=configs,
        served={name for view in configs.views["views"] for name in view["serves"]},
        racks=elevations.elevations(design, inventory),
        spots=floor.spots(design),
        estimated=floor.estimated(design.spec.racks),
        fabric=diagrams.network(design, "fabric"),
        frontend=diagrams.network(design, "frontend"),
        edge=diagrams.edge(design),
        pools=pools,
        other_addresses=other_addresses,
        losses=failure_impact.losses(design),
        bill=parts_by_item,
        cables=len(search["cables"]),
        data={**search, "addresses": known_addresses, "configs": configs.views},
        counted=labels.counted,
        where=labels.DeviceSets(design).describe,
    )
