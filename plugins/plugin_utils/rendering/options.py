"""Resolves a role's options for one host. Ansible checks argument specs, but neither converts nor fills in."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ansible.errors import AnsibleError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.vault import EncryptedString
from ansible.template import is_trusted_as_template

from ..common.role_options import Options as Options
from ..schema import credentials
from . import as_declared, secret_values
from .memo import LastResultCache
from .role import OptionSpec, RenderError, Role
from .secret_values import Evaluate


class _HoldsTemplateError(Exception):
    """The value has to be evaluated for its host before it can be converted."""


def placeholder(secret: str) -> str:
    return f"<secret:{secret}>"


def is_placeholder(text: str) -> bool:
    return text.startswith("<secret:")


def resolve(role: Role, variables: Mapping[str, object], evaluate: Evaluate, cache: LastResultCache) -> Options:
    """Every declared option as plain, converted data. A secret is never read, and stands as its placeholder."""
    options: Options = {}
    mistakes = []
    for name, declared in role.options.items():
        value = variables.get(name)
        try:
            if declared.get("no_log"):
                options[name] = _placeholders(name, declared, variables, evaluate)
                continue
            if name == "services_images":
                value = _without_secret_urls(name, variables, evaluate)
            try:
                options[name] = cache((role.name, name), [value], partial(_convert, name, declared, value))
            except _HoldsTemplateError as error:
                if secret_values.refers_to_secret(value, variables):
                    raise RenderError("refers to a secret, which the bundle would show. Fix: leave it out.") from error
                options[name] = _convert(name, declared, evaluate(value), evaluated=True)
        except secret_values.SecretError as error:
            mistakes.append(str(error))
        except (RenderError, AnsibleError) as error:
            mistakes.append(f"{name}: {error}")
    for rule in role.rules:
        if all(name in options for name in rule.inputs):
            inputs = [options[name] for name in rule.inputs]
            if not cache((role.name, rule), inputs, partial(rule.compiled, options)):
                mistakes.append(f"{rule.option}: is not valid. Fix: {rule.fix_for(options)}.")
    if mistakes:
        raise RenderError("\n".join(mistakes))
    return options


def _placeholders(name: str, declared: OptionSpec, variables: Mapping[str, object], evaluate: Evaluate) -> object:
    """A list of secrets has one for each entry, so the bundle shows how many there are."""
    if declared.get("type") != "list":
        return placeholder(name)
    entries = variables.get(name)
    if secret_values.is_template(entries):
        entries = secret_values.evaluated(name, entries, variables, evaluate)
    if entries is None:
        return []
    count = len(entries) if isinstance(entries, list) else 1
    return [placeholder(f"{name}.{index}") for index in range(count)]


def _without_secret_urls(name: str, variables: Mapping[str, object], evaluate: Evaluate) -> object:
    """The option's entries, with a placeholder for each `url` that is encrypted or has a login or parameters."""
    entries = secret_values.evaluated(name, variables.get(name), variables, evaluate)
    if not isinstance(entries, list):
        return entries
    shown = []
    for index, entry in enumerate(entries):
        url = entry.get("url") if isinstance(entry, Mapping) else None
        is_secret = isinstance(url, EncryptedString) or secret_values.refers_to_secret(url, variables)
        if not is_secret:
            text = str(secret_values.evaluated(name, url, variables, evaluate))
            is_secret = "@" in text or "?" in text
        shown.append({**entry, "url": placeholder(f"{name}.{index}.url")} if is_secret else entry)
    return shown


def _convert(name: str, declared: OptionSpec, value: object, *, evaluated: bool = False) -> object:
    if as_declared.is_exact(declared, value):
        return as_declared.with_defaults(declared, value)
    given = {} if value is None else {name: _plain(value, evaluated)}
    if not given and declared.get("required"):
        raise RenderError("is missing. Fix: set it in the inventory.")
    if isinstance(given.get(name), float) and declared.get("type") == "str":
        raise RenderError(f"was read as the number {value}. Fix: put it in quotes.")
    if declared.get("elements") == "raw" and isinstance(given.get(name), list):
        return given[name]  # The validator would find nothing to check, and copy it deeply.
    result = ArgumentSpecValidator({name: declared}).validate(given)
    if result.error_messages:
        raise RenderError(f"{'; '.join(result.error_messages).rstrip('.')}. Fix: see ansible-doc -t role.")
    converted = result.validated_parameters[name]
    if declared.get("type") == "dict" and "default" in declared:  # Given keys join the default's; null removes one.
        converted = {key: item for key, item in (declared["default"] | converted).items() if item is not None}
    return converted


def _refuse_login(text: str) -> None:
    if credentials.in_url(text):
        raise RenderError(
            "has a URL with a login or a token, which the bundle would show. "
            "Fix: write it without a login, which belongs in apt's auth.conf or root's .netrc on the nodes."
        )


def _refuse_secret_settings(settings: Mapping[object, object]) -> None:
    for key, value in settings.items():
        if isinstance(value, str) and value and credentials.is_setting(str(key)):
            raise RenderError(f"sets {key}, which the bundle would show. Fix: take the secret out.")


def _plain(value: object, evaluated: bool) -> object:
    if type(value) is int or (type(value) is str and value.isprintable() and "://" not in value):
        return value  # The design's own, and most by far.
    if isinstance(value, EncryptedString):
        raise RenderError("is encrypted, but the bundle would show it. Fix: write it as plain text.")
    if isinstance(value, str):
        if not evaluated and "{" in value and is_trusted_as_template(value):
            raise _HoldsTemplateError
        text = str(value).strip()
        if not text.isprintable():
            raise RenderError("holds a line break or a control character. Fix: write it on one line.")
        _refuse_login(text)
        return text
    if isinstance(value, Mapping):
        _refuse_secret_settings(value)
        return {str(_plain(key, True)): _plain(item, evaluated) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, evaluated) for item in value]
    for kind in (bool, int, float):
        if isinstance(value, kind):
            return kind(value)
    return None if value is None else str(value)
