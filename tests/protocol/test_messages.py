import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.messages import BadMessage, Hello, Move, Resign, decode_from_arena, decode_from_bot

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
