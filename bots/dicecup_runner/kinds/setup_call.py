"""How the settings in a description reach the `setup(**settings)` of a Python bot."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from inspect import Parameter

from dicecup_protocol.errors import listed, quoted
from dicecup_runner.description.setting_list import Setting
from dicecup_runner.description.setting_values import as_number, switch
from dicecup_runner.faults import BotFault


def setup_call(file: str, setup: object, settings: Sequence[Setting]) -> Callable[[], object] | None:
    """None if there is nothing to call. Raises BotFault if the settings do not fit."""
    if not callable(setup):
        if settings:
            keys = listed(quoted(setting.key) for setting in settings)
            raise BotFault(f"{file} has no setting {keys}; to take settings, define setup(**settings) in it.")
        return None
    parameters = inspect.signature(setup).parameters.values()
    named = {each.name: each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    values = {setting.key: _value(file, setting, named.get(setting.key)) for setting in settings}
    if unknown := [key for key in values if key not in named and not takes_any]:
        raise BotFault(
            f"{file} has no setting {listed(map(quoted, unknown))}; setup() takes {listed(named) or 'none'}."
        )
    if missing := [name for name, each in named.items() if each.default is each.empty and name not in values]:
        example = f"{file}:{missing[0]}=..."
        raise BotFault(f"setup() in {file} needs the setting {listed(missing)}; give it as in {example}, or a default.")
    return partial(setup, **values)


def _value(file: str, setting: Setting, parameter: Parameter | None) -> object:
    key, text, is_quoted = setting
    if is_quoted:
        return text
    if parameter and isinstance(parameter.default, bool) and text not in ("0", "1"):  # or "off" would be true
        try:
            return switch(text)
        except ValueError as error:
            raise BotFault(f"The {key} of {file} must be {error}, not {quoted(text)}.") from None
    return as_number(text)
