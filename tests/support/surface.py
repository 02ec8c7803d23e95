"""All that Dicecup offers to programs, as a set of lines. A release's lines must be among every later one's."""

import inspect

import typer.main

import dicecup_bots.evaluators
import dicecup_protocol
import dicecup_server
from dicecup_bots.catalog import BUILTINS
from dicecup_client.bot import keys_of
from dicecup_protocol.messages import Ending, ErrorCode, json_schema
from dicecup_server.cli.app import app
from dicecup_server.http.app import create_app


def surface():
    openapi = create_app(None, "").openapi()
    return {
        *_commands(typer.main.get_command(app), "dicecup"),
        *(f"bot {name}:{key}" for name, kind in BUILTINS.items() for key in keys_of(kind)),
        *_routes(openapi),
        *_fields("json", openapi["components"]["schemas"]),
        *_fields("wire", json_schema()["$defs"]),
        *(f"wire {kind.__name__} = {member}" for kind in (Ending, ErrorCode) for member in kind),
        *_python(),
    }


def _commands(command, path):
    yield path
    yield from (
        f"{path} {name}" for each in command.params for name in (*each.opts, *each.secondary_opts) if name[0] == "-"
    )
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _routes(openapi):
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (
                f"{method.upper()} {path}?{each['name']}"
                for each in operation.get("parameters", ())
                if each["in"] == "query"
            )


def _fields(prefix, schemas):
    for name, schema in schemas.items():
        if "Validation" not in name:  # FastAPI's own
            name = name.removesuffix("-Input").removesuffix("-Output")
            yield from (f"{prefix} {name}.{field}" for field in schema.get("properties", ()))
            yield from (f"{prefix} {name} = {value}" for value in schema.get("enum", ()))


def _python():
    for package in dicecup_protocol, dicecup_server, dicecup_bots.evaluators:
        for name in package.__all__:
            value, path = getattr(package, name), f"python {package.__name__}.{name}"
            members = (
                {f"{path}.{key}": getattr(value, key) for key in vars(value) if key[0] != "_"}
                if inspect.isclass(value)
                else {}
            )
            for member_path, member in ({path: value} | members).items():
                yield member_path
                if inspect.isroutine(inspect.unwrap(member)):
                    yield from _parameters(member_path, member)


def _parameters(path, function):
    """0.1.0's `**options` took every option of the command. A function with a keyword for each still offers that."""
    parameters = inspect.signature(function).parameters
    keywords = {key for key, parameter in parameters.items() if parameter.kind is parameter.KEYWORD_ONLY}
    yield from (f"{path}({key}=)" if key in keywords else f"{path}({n}: {key})" for n, key in enumerate(parameters))
    if keywords and (command := typer.main.get_command(app).commands.get(function.__name__)):
        flags = {name for each in command.params for name in (*each.opts, *each.secondary_opts) if name[:2] == "--"}
        if {flag[2:].replace("-", "_") for flag in flags - {"--json", "--csv"}} <= keywords:
            yield f"{path}({len(parameters) - len(keywords)}: options)"
