"""Secrets are taken byte for byte or refused by name, and no marker in one comes out again."""

from dataclasses import replace

import pytest
import yaml
from ansible.parsing.vault import EncryptedString
from ansible.template import trust_as_template

from plugins.module_utils.config import role_files
from plugins.plugin_utils.base import role_action
from plugins.plugin_utils.rendering import role as roles
from plugins.plugin_utils.rendering import secret_values
from plugins.plugin_utils.rendering.memo import LastResultCache
from plugins.plugin_utils.rendering.options import resolve
from plugins.plugin_utils.schema import reader
from plugins.plugin_utils.schema.problems import Problems
from plugins.plugin_utils.spec.cluster import Spec
from tests.support.helpers import design, files_of, options_of
from tests.support.planted import MARKER, URL


def test_a_webhook_reaches_alertmanager_alone():
    hooks = {"telemetry_webhooks": [URL, "https://example.com/second"]}
    arguments, used = role_action.arguments(
        roles.load("telemetry"), options_of(design(), "t-svc1", "telemetry", **hooks)
    )
    secrets = [{"name": name, "value": secret_values.take(name, hooks, str)} for name in used]
    (file,) = (file for file in role_files.files(arguments | {"secrets": secrets}) if MARKER.encode() in file.content)
    people = next(each for each in yaml.safe_load(file.content)["receivers"] if each["name"] == "people")
    assert [hook["url"] for hook in people["webhook_configs"]] == hooks["telemetry_webhooks"]
    assert (file.mode, MARKER in file.shown) == (0o400, False)


@pytest.mark.parametrize(
    ("expression", "is_secret"),
    [
        ("site.hub", True),
        ("site['hub']", True),
        ("site | to_json", True),
        ("alias", True),
        ("hostvars['t-svc1'].railyard_bgp_password", True),
        ("site.domain", False),
        ("site['domain']", False),
        ("circle", False),
    ],
)
def test_a_secret_is_found_behind_other_variables_and_its_neighbours_are_not(expression, is_secret):
    variables = {
        "site": {"hub": EncryptedString(ciphertext="sealed"), "domain": "example.com"},
        "alias": trust_as_template("{{ site.hub }}"),
        "circle": trust_as_template("{{ circle }}"),
    }
    value = [{"header": trust_as_template(f"Bearer {{{{ {expression} }}}}")}]
    assert secret_values.refers_to_secret(value, variables) is is_secret


@pytest.mark.parametrize(
    ("role", "option", "value"),
    [
        ("slurm", "slurm_settings", {"JobCompPass": MARKER}),
        ("burn_in", "burn_in_soak_arguments", ["--api-key", MARKER]),
        ("burn_in", "burn_in_soak_arguments", [f"--hf-token={MARKER}"]),
        ("burn_in", "burn_in_container_options", ["--env", f"HF_TOKEN={MARKER}"]),
        ("burn_in", "burn_in_container_options", [f"--creds=kim:{MARKER}"]),
    ],
)
def test_a_secret_that_the_customers_pages_would_show_is_refused(role, option, value):
    with pytest.raises(roles.RenderError, match=f"^{option}: .*take the secret out") as refusal:
        options_of(design(), "t-gpu0001", role, **{option: value})
    assert MARKER not in str(refusal.value)


def with_login(declared):
    """Each value of an option's type that has the URL in one of its texts."""
    kind = declared.get("type", "str")
    if "options" in declared:
        for name, inner in declared["options"].items():
            yield from ([{name: value}] if kind == "list" else {name: value} for value in with_login(inner))
    elif kind == "dict":
        yield from ({"proxy": URL}, {"registry": {"password": MARKER}})
    else:
        yield [URL] if kind == "list" else URL


@pytest.mark.parametrize("role", roles.names())
def test_no_option_passes_a_login_on_or_quotes_it(role):
    whole = roles.load(role)
    for name, declared in whole.options.items():
        alone = replace(whole, options={name: declared}, rules=())
        for value in with_login(declared):
            try:
                result = resolve(alone, {name: value}, str, LastResultCache())
            except roles.RenderError as error:
                result = str(error)
                assert result.startswith(name)
            assert MARKER not in str(result), name


def spec_values(kind):
    if isinstance(kind, reader.ListOf):
        yield from ([value] for value in spec_values(kind.item))
    elif isinstance(kind, type):
        for name, key in reader.keys(kind).items():
            yield from ({name: value} for value in spec_values(key.kind))
    else:
        yield URL


def test_no_key_of_the_spec_takes_a_login_or_quotes_it():
    for value in spec_values(Spec):
        problems = Problems()
        spec = reader.read(Spec, value, "", None, problems)
        assert any("a login or a token" in problem.wrong for problem in problems), value
        assert MARKER not in repr([spec, problems])


@pytest.mark.parametrize(
    ("role", "unchecked", "pin"),
    [
        (
            "repositories",
            {"repositories_others": [{"name": "a", "url": "https://example.com", "key": "http://example.com/k"}]},
            {"repositories_key_fingerprints": {"a": "A" * 40}},
        ),
        (
            "kubernetes",
            {"kubernetes_mpi_operator": True, "kubernetes_mpi_operator_url": "http://example.com/a.yaml"},
            {"kubernetes_mpi_operator_sha256": "a" * 64},
        ),
    ],
)
def test_what_comes_over_http_needs_a_pin(role, unchecked, pin):
    plan = design(bare_metal=True, scheduler="kubernetes")
    with pytest.raises(roles.RenderError, match=next(iter(pin))):
        files_of(plan, "t-ctl001", role, **unchecked)
    assert files_of(plan, "t-ctl001", role, **unchecked, **pin)
