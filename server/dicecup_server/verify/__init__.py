"""Checks an ended tournament from its revealed seed."""

from dicecup_server.verify.tournament import verify

__all__ = ["verify"]
