"""A stranger's bot, from its files to its moves. None of its code runs outside a `Sandbox`.

1. `unpacking.entries_of` lists a zip or a folder.
2. `building.build_submission` finds the bot among those entries, and builds it into a `Submission`.
3. `checking.check_submission` tries it on a few turns.
4. `program.SandboxedProgram` runs it, for an `OnDemandPlayer`.

The first three raise DicecupError, with a message for the bot's author.
"""
