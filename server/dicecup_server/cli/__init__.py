"""The `dicecup` command: parsing and printing, and nothing else.

`--help` should be instant, so the modules in `commands/` import anything heavy only when a command runs.
"""


def main() -> None:
    from dicecup_server.cli.app import run

    run()
