"""Structured configuration as text. PyYAML's fastest dumper would take longer than all else in a render."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

from ....module_utils.core.json_types import Json

_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z]([\w ./-]*\w)?|\d+(\.\d+){3}(/\d+)?", re.I | re.A)


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: Hashable) -> str:
    return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value)


def _add_tree(lines: list[str], tree: Mapping[str, Json], indent: str) -> None:
    for name, value in tree.items():
        if not isinstance(value, dict):
            lines.append(f"{indent}{_scalar(name)}: {_scalar(value)}")
        elif value:
            lines.append(f"{indent}{_scalar(name)}:")
            _add_tree(lines, value, indent + "  ")
        else:
            lines.append(f"{indent}{_scalar(name)}: {{}}")


def nvue(document: Sequence[Mapping[str, Mapping[str, Json]]]) -> str:
    """YAML for a list of trees whose leaves are text, numbers and empty mappings."""
    lines: list[str] = []
    for entry in document:
        for verb, tree in entry.items():
            lines.append(f"- {verb}:")
            _add_tree(lines, tree, "    ")
    return "\n".join(lines)


def config_db(tables: Mapping[str, Mapping[str, Json]]) -> str:
    """JSON with one entry a line."""

    def table(entries: Mapping[str, Json]) -> str:
        rows = ",".join(f"\n    {json.dumps(key)}: {json.dumps(fields)}" for key, fields in entries.items())
        return f"{{{rows}\n  }}" if rows else "{}"

    return "{\n" + ",\n".join(f'  "{name}": {table(entries)}' for name, entries in tables.items()) + "\n}"
