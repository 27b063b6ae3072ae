"""Values from outside are checked apart from the pack, which they leave as it was."""

import pytest

import rondel
from rondel.base import limits
from rondel.check.declarations import scenarios

RULES = "setting bonus = 1\nscenario Try:\n    input n = 1\n    report total = n + bonus\n"


def test_wrong_values_do_not_add_up_to_the_limit_on_errors():
    rules = rondel.loads(RULES)
    for _ in range(limits.ERRORS + 1):
        with pytest.raises(rondel.UsageError) as raised:
            rules.scenario(values={"n": "true"})
        assert [each.code for each in raised.value.diagnostics] == ["wrong-type"]


def test_a_request_sees_nothing_of_another_that_is_under_way(monkeypatch):
    """As when a second thread starts while the first has found an error, and not yet raised it."""
    rules, meanwhile = rondel.loads(RULES), []
    references = list(rules.program.references)

    def interrupted(*arguments):
        monkeypatch.undo()
        scenarios.check_scenario(*arguments)
        assert rules.program.references == references
        meanwhile.append(rules.scenario(values={"n": 5, "bonus": 2}).run().results)

    monkeypatch.setattr(scenarios, "check_scenario", interrupted)
    with pytest.raises(rondel.UsageError):
        rules.scenario(values={"n": "true"})
    assert meanwhile == [{"total": 7}]
    assert rules.diagnostics == []
