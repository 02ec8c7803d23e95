"""The plain records that the database, the API and the commands pass around, with their limits and wording."""

from dicecup_server.records.scope import Scope

__all__ = ["Scope"]
