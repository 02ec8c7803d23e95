"""Outside judges and servers: a developer may lack one, CI may not."""

import os

import pytest


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
