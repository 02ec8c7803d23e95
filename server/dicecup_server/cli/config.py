"""`--config FILE.toml`: a command's options, and its bots, from a file."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Context, Option

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.files.text import read_text

ARGUMENTS, MARKS = "bots", "mark"
NAMING_BOTS = {"bots", "bot", "new", "old", "description", "against", "house"}  # by the names of the parameters
TAKING_ASSIGNMENTS = ("grade", "kit", "check")


def _read(context: Context, given: str | None) -> None:
    if given is None:
        return
    path = Path(given)
    try:
        table = _with_plain_keys(tomllib.loads(read_text(path)))
        if not table:
            raise DicecupError(f"{path} sets nothing. Was it saved?")
        if context.command.name in TAKING_ASSIGNMENTS:
            context.meta[MARKS] = _marks(table.pop(MARKS, []))
        context.default_map = {}
        for key, value in table.items():
            context.default_map |= _defaults(context, key, value, path.parent)
    except tomllib.TOMLDecodeError as error:
        advice = 'Put text in plain double quotes, as in game = "nim", and write 0.5 with a point.'
        raise DicecupError(f"{path} is not TOML: {error}. {advice}") from None
    except DicecupError as mistake:
        raise DicecupError(str(mistake) if str(path) in str(mistake) else f"{path}: {mistake}") from None


ConfigFile = Annotated[
    str | None,
    Option(
        "--config", metavar="FILE.toml", is_eager=True, callback=_read, help="Options and `bots`, as keys of a file."
    ),
]


def _with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.strip().lower().replace("_", "-").removeprefix("--")) in plain:
            raise DicecupError(f"{quoted(name)} is given twice.")
        plain[name] = value
    return plain


def _marks(tables: object) -> list[Any]:
    import msgspec

    from dicecup_server.grading.assignment import Mark

    marks = []
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        try:
            marks.append(
                msgspec.convert(_with_plain_keys(table) if isinstance(table, dict) else table, Mark, strict=False)
            )
        except msgspec.ValidationError as error:
            advice = "A [[mark]] has `for`, `points` and perhaps `at-least`; all other keys go above the first."
            raise DicecupError(f"Mark {number}: {error}. {advice}") from None
    return marks


def _defaults(context: Context, key: str, value: object, folder: Path) -> dict[str, object]:
    """The kit and the check take the grader's file, and pass over what is only for the grader."""
    own, values = _options_of(context.command), value if isinstance(value, list) else [value]
    is_for_grader = context.command.name in TAKING_ASSIGNMENTS[1:]
    graders = _options_of(context.find_root().command.commands["grade"]) if is_for_grader else {}  # type: ignore[attr-defined]
    if is_for_grader and (key == ARGUMENTS or key == "output" or (key in graders and key not in own)):
        return {}
    if key == ARGUMENTS and (
        arguments := [each for each in context.command.params if each.param_type_name == "argument"]
    ):
        if arguments[0].nargs < 0:
            return {arguments[0].name: [_checked(context, arguments[0], key, each, folder) for each in values]}
        if len(values) != len(arguments):
            raise DicecupError(f"`{key}` must have {len(arguments)} for this command, not {len(values)}.")
        return {each.name: _checked(context, each, key, it, folder) for each, it in zip(arguments, values, strict=True)}
    if key not in own:
        alike = difflib.get_close_matches(key, [*own, *graders, ARGUMENTS, *[MARKS] * (MARKS in context.meta)], 1)
        advice = f"did you mean `{alike[0]}`?" if alike else "the keys are the options in --help, and `bots`."
        raise DicecupError(f"`{context.command.name}` has no option {quoted(key)}; {advice}")
    if not (option := own[key]).multiple and isinstance(value, list):
        raise DicecupError(f"`{key}` takes one value, not a list.")
    checked = [_checked(context, option, key, each, folder) for each in values]
    is_negated = f"--{key}" in option.secondary_opts
    return {option.name: checked if option.multiple else not checked[0] if is_negated else checked[0]}


def _options_of(command: Any) -> dict[str, Any]:
    flags = ((flag, each) for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {flag[2:]: each for flag, each in flags if flag.startswith("--") and flag != "--config"}


def _checked(context: Context, parameter: Any, key: str, value: object, folder: Path) -> object:
    """Through its text, as on the command line, or 1.5 pairs would be taken for 1."""
    if isinstance(value, dict | list):
        raise DicecupError(f"`{key}` cannot be a table, or a list of lists.")
    text = str(value)
    if parameter.name in NAMING_BOTS:
        from dicecup_bots.catalog import BUILTINS
        from dicecup_runner.kinds.reading import as_seen_from

        text = as_seen_from(folder, text, BUILTINS)
    elif re.search("FILE|DIR|FOLDER", parameter.metavar or "") and not (key == "db" and re.search("://|=", text)):
        text = str(folder / os.path.expanduser(text))  # noqa: PTH111 (the method may raise)
    try:
        converted = parameter.process_value(context, [text] if parameter.multiple or parameter.nargs < 0 else text)
    except typer.BadParameter as error:
        raise DicecupError(f"`{key}`: {error.message}") from None
    return converted if isinstance(converted, bool) else text
