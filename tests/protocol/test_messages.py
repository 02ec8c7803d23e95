import json
import re
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.messages import (
    ArenaMessage,
    BadMessage,
    BotMessage,
    Hello,
    Move,
    Resign,
    decode_from_arena,
    decode_from_bot,
    json_schema,
)

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["nodes", "think_ms", "x"]), inner),
    max_leaves=4,
)
nearly_messages = st.fixed_dictionaries(
    {"type": st.sampled_from(["hello", "move", "resign"]), "id": st.integers(), "move": st.text()},
    optional=dict.fromkeys(["protocol", "token", "games", "capacity", "instance", "info"], values),
)


@given(st.text() | st.binary() | nearly_messages.map(json.dumps))
def test_any_frame_is_a_message_or_a_printable_refusal(frame):
    try:
        message = decode_from_bot(frame)
    except BadMessage as mistake:
        assert str(mistake).isprintable()  # noqa: PT017
        assert len(str(mistake)) < 2000  # noqa: PT017
    else:
        assert isinstance(message, Hello | Move | Resign)


def test_unknown_keys_are_ignored():
    assert decode_from_bot('{"type": "move", "id": 3, "move": "pass", "mood": [1]}') == Move(3, "pass")


def test_bots_pass_over_unknown_types():
    assert decode_from_arena('{"type": "cube", "id": 3}') is None


@pytest.mark.parametrize("info", ['{"nodes": -1}', '{"nodes": 1e400}', '{"think_ms": "soon"}', "7"])
def test_bad_info_does_not_cost_the_move(info):
    with pytest.raises(BadMessage) as refusal:
        decode_from_bot(f'{{"type": "move", "id": 3, "move": "pass", "info": {info}}}')
    assert refusal.value.salvaged == Move(3, "pass")


@pytest.mark.parametrize(
    ("given_as", "websocket"),
    [
        ("localhost:8750", "ws://localhost:8750/play"),
        ("https://example.org/arena/", "wss://example.org/arena/play"),
        ("ws://[::1]:1/play", "ws://[::1]:1/play"),
    ],
)
def test_addresses(given_as, websocket):
    assert ArenaAddress(given_as).websocket == websocket


@pytest.mark.parametrize("url", ["ftp://localhost", "http://", "localhost:port", "http://a b"])
def test_bad_addresses(url):
    with pytest.raises(DicecupError, match="not an arena's address"):
        ArenaAddress(url)


def test_the_manuals_examples_fit_the_schema_and_show_every_message():
    blocks = re.findall(r"```json\n(.*?)```", (Path(__file__).parents[2] / "docs/protocol.md").read_text(), re.S)
    from_bot, from_arena = (re.split(r"\n(?=\{)", block) for block in blocks)
    schema = Draft202012Validator(json_schema())
    for example in from_bot + from_arena:
        schema.validate(json.loads(example))
    shown = {*map(type, map(decode_from_bot, from_bot)), *map(type, map(decode_from_arena, from_arena))}
    assert shown == {*get_args(BotMessage), *get_args(ArenaMessage)}
    assert not schema.is_valid({"type": "move", "id": 17})
