"""Training a backgammon network."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dicecup_protocol.errors import DicecupError
from dicecup_server.cli.options import AsJson
from dicecup_server.cli.output import emit, say

SHIPPED_CYCLES, SHIPPED_REFINING_CYCLES = 6500, 2500
REFINE_HELP = f"Further cycles, on rival plays.  [default: {SHIPPED_REFINING_CYCLES}; with --cycles, 0]"


def train(
    output: Annotated[Path, Option(metavar="FILE", help="Where the weights go.")] = Path("backgammon.weights"),
    cycles: Annotated[
        int | None, Option(metavar="N", min=2, max=10**6, help=f"Of 8,192 positions each.  [default: {SHIPPED_CYCLES}]")
    ] = None,
    refine: Annotated[int | None, Option(metavar="N", min=0, max=10**6, help=REFINE_HELP)] = None,
    start: Annotated[Path | None, Option("--from", metavar="FILE", help="Only refine these weights.")] = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**62, help="Fixes the whole run.")] = 1,
    workers: Annotated[int | None, Option(metavar="N", min=1, max=256, help="[default: all cores]")] = None,
    positions: Annotated[Path | None, Option(metavar="FILE", help="Scored decisions to measure progress on.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train a backgammon network by self-play.

    The defaults train as long as the shipped weights were trained. Play the result with a bot's `weights=FILE`.
    """
    import msgspec
    from rich.console import Console
    from rich.progress import Progress

    from dicecup_bots.backgammon.network.weights import read_weights
    from dicecup_bots.backgammon.training.quality import read_decisions
    from dicecup_bots.backgammon.training.run import Plan, TrainingRun
    from dicecup_runner.description.bot import available_cores

    if start and (cycles or refine == 0):
        raise DicecupError("With --from there is only refining: give --refine N above 0, and no --cycles.")
    if refine is None:
        refine = 0 if cycles else SHIPPED_REFINING_CYCLES
    plan = Plan(seed, 0 if start else cycles or SHIPPED_CYCLES, refine)
    decisions = read_decisions(positions) if positions else []
    training_run = TrainingRun(output, plan, resume, read_weights(start) if start else None)
    try:
        with Progress(console=Console(stderr=True)) as progress:
            bar = progress.add_task("Training", total=plan.total, completed=len(training_run.curve))
            loss = ""
            for point in training_run.run(workers or available_cores(), decisions):
                loss = loss if point.loss is None else f", loss {point.loss:.2f}"
                state = f"error {point.error:.4f}{loss}"
                progress.update(bar, completed=point.cycle, description=f"Training: {state}")
                if not progress.console.is_terminal and point.cycle % 20 == 0:
                    say(f"Cycle {point.cycle} of {plan.total}: {state}")
    except KeyboardInterrupt:
        say("Stopped. To go on from the last checkpoint, give the same command with --resume.")
        raise typer.Exit(130) from None
    result = {
        "weights": str(output),
        "curve": str(training_run.curve_file),
        **msgspec.structs.asdict(training_run.curve[-1]),
    }
    emit(
        result,
        as_json,
        lambda _: print(f"The weights are in {output}, and the learning curve in {training_run.curve_file}."),
    )
