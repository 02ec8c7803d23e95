import pytest

from dicecup_protocol.errors import kind_of_fault


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        ("choose() raised KeyError: 'hunter2' (bot.py, line 3)", "choose() raised KeyError"),
        ("evaluate() in mine.py returned ['hunter2', 0.5] for 1-2.", "evaluate() in mine.py returned a wrong value"),
        ("It exited with status 3. hunter2", "It exited with status 3"),
    ],
)
def test_the_kind_of_a_fault_has_none_of_its_details_and_is_its_own_kind(reason, kind):
    public = f"{kind}. Only its owner has the details."
    assert kind_of_fault(reason) == kind_of_fault(public) == public
