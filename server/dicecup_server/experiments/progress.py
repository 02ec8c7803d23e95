"""How an experiment says what it is about to do, and how far it has come."""


class Progress:
    """This one shows nothing."""

    def begin(self, plan: str, total: int, unit: str) -> None:
        pass

    def advance(self, steps: int) -> None:
        pass
