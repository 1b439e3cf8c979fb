"""Recognises a value that needs no conversion, as the design's do. Ansible's validator would copy it several times."""

from __future__ import annotations

from typing import Any

from .role import OptionSpec

_SIMPLE_KEYS = {"type", "elements", "description", "required", "default", "choices", "options"}


def _is_exact_scalar(kind: str, value: object) -> bool:
    """Text from a file has a type of Ansible's, and may hold a template."""
    if kind == "str":
        return type(value) is str and value.isprintable() and "://" not in value
    return (kind == "int" and type(value) is int) or (kind == "bool" and type(value) is bool)


def _is_exact_entry(fields: dict[str, OptionSpec], entry: Any) -> bool:
    if type(entry) is not dict or not entry.keys() <= fields.keys():
        return False
    for name, field in fields.items():
        if name in entry:
            if "options" in field or not is_exact(field, entry[name]):
                return False
        elif field.get("required") or "options" in field:
            return False
    return True


def is_exact(declared: OptionSpec, value: Any) -> bool:
    """Whether it is a scalar, a list of scalars or a list of flat entries, all of the declared types."""
    if not declared.keys() <= _SIMPLE_KEYS:
        return False
    kind = declared.get("type", "str")
    if kind != "list":
        return _is_exact_scalar(kind, value) and ("choices" not in declared or value in declared["choices"])
    if type(value) is not list or "choices" in declared:
        return False
    if "options" in declared:
        return all(_is_exact_entry(declared["options"], entry) for entry in value)
    return all(_is_exact_scalar(declared.get("elements", ""), item) for item in value)


def with_defaults(declared: OptionSpec, value: Any) -> object:
    """An exact value as the validator would give it: an entry's own fields, those with a default, and the others."""
    if "options" not in declared:
        return value
    fields = declared["options"]
    defaults = {name: field["default"] for name, field in fields.items() if field.get("default") is not None}
    defaults |= {name: None for name in fields if name not in defaults}
    return [entry if len(entry) == len(fields) else entry | defaults | entry for entry in value]
