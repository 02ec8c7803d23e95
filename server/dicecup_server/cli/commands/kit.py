"""Making the students' kit."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dicecup_server.cli.options import AsJson
from dicecup_server.cli.output import emit, say


def kit(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.whl", help="The file to write, or a folder to put it in.")
    ] = Path(),
    as_json: AsJson = False,
) -> None:
    """Write the students' kit: a wheel that checks, plays and runs bots on any system, with no compiler."""
    from dicecup_server.kit.packing.wheel import write_kit

    written = write_kit(output)
    emit(written, as_json, lambda _: print(written.path))
    if Path(written.path).name != written.name_for_pip:
        say(f"Warning: pip reads a wheel's name. Before you hand it out, rename it to {written.name_for_pip}.")
    say("Install it only where Dicecup is not installed, since the two have modules in common.")
