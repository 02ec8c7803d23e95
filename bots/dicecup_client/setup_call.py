"""How the settings in a description reach the `setup(**settings)` of a Python bot."""

import inspect
import logging
import re
from collections.abc import Callable, Sequence
from functools import partial
from inspect import Parameter

from dicecup_client.faults import BotFault
from dicecup_client.setting_list import Setting
from dicecup_client.setting_values import switch
from dicecup_protocol.errors import listed, quoted

logger = logging.getLogger(__name__)

_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_REAL = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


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
        if settings:
            raise BotFault(f"{file} also needs the setting {listed(missing)}.")
        # A file that was written for release 0.1.0 may have a helper by this name.
        logger.warning("setup() in %s is not called, since it needs %s and has no settings.", file, listed(missing))
        return None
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


def as_number(text: str) -> int | float | str:
    """The text itself, if it spells none."""
    return int(text) if _WHOLE.fullmatch(text) else float(text) if _REAL.fullmatch(text) else text
