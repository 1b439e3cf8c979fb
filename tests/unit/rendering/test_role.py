from ansible.template import trust_as_template

from plugins.plugin_utils.rendering import role as roles


def test_a_role_that_a_task_names_is_the_one_that_was_compiled_ahead():
    assert roles.load(trust_as_template("base")) is roles.load("base")
