"""Whatever a connection sends harms only that connection, and it is told why."""

import contextlib
import json

import pytest
from websockets.exceptions import ConnectionClosed

from dicecup_protocol.messages import MESSAGE_BYTES
from dicecup_server.connections import handshake
from dicecup_server.records import limits
from tests.support.arena import endings, eventually

GARBAGE = [
    "",
    "not json",
    b"\x00\xff",
    '{"type": "move", "id": 1, "move": "pass"}'.encode(),  # noqa: UP012
    '{"type": "move", "id": 1, "x": ' + "[" * 30_000,
    '{"type": "move", "id": -1, "move": "pass"}',
    '{"type": "move", "id": 123456789012345678901234567890, "move": "pass"}',
    '{"type": "\\u0000"}',
    '{"type": "move", "id": 1, "move": "\\ud800"}',
    "[]",
]


async def others_can_play(arena):
    await arena.bot("calm"), await arena.bot("quiet")
    return endings(await arena.finish(await arena.create("calm", "quiet"))) == ["played"] * 2


@pytest.mark.parametrize(
    ("hello", "code"),
    [
        ({"token": "wrong\0"}, "bad_token"),
        ({"protocol": 2}, "bad_protocol"),
        ({"version": 10**3000}, "bad_message"),
        ({"capacity": 0}, "bad_message"),
        ({"capacity": 10**30}, "bad_message"),
        ({"type": "resign", "id": 1}, "no_hello"),
    ],
)
async def test_a_bad_hello_is_refused_for_good(arena, hello, code):
    wire, token = await arena.open(), await arena.token("ada")
    await wire.send(**{"type": "hello", "protocol": 1, "token": token} | hello)
    error = await wire.next()
    assert (error["code"], await wire.close_code()) == (code, 1008)
    assert token not in error["message"]


async def test_silence_before_hello(arena, monkeypatch):
    monkeypatch.setattr(handshake, "STEP_SECONDS", 0.05)
    monkeypatch.setattr(handshake, "HELLO_SECONDS", 0.1)
    wire = await arena.open()
    assert ((await wire.next())["code"], await wire.close_code()) == ("no_hello", 1013)


async def test_silent_sockets_cannot_keep_bots_out(arena, monkeypatch):
    monkeypatch.setattr(limits, "SOCKETS_BEFORE_HELLO", 3)
    silent = [await arena.open() for _ in range(3)]
    assert await others_can_play(arena)
    assert (await silent[0].next())["code"] == "overloaded"


@pytest.mark.parametrize("limit", ["CONNECTIONS", "CONNECTIONS_OF_ONE_BOT"])
async def test_connections_are_limited(arena, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    await arena.connect("ada", instance="x")
    wire = await arena.open()
    await wire.send(type="hello", protocol=1, token=await arena.token("ada"))
    assert ((await wire.next())["code"], await wire.close_code()) == ("overloaded", 1013)
    await arena.connect("ada", instance="x")


async def test_garbage_and_wrong_ids_leave_the_turn_open(arena):
    ada = await arena.connect("ada")
    bob = await arena.connect("bob")
    tournament = await arena.create("ada", "bob")
    turn = await ada.next("turn")
    for frame in GARBAGE:
        await ada.socket.send(frame)
        assert (await ada.next())["code"] == "bad_message"
    await bob.send(type="resign", id=turn["id"])  # someone else's turn
    assert (await bob.next())["code"] == "unknown_turn"
    await ada.send(type="move", id=turn["id"], move=turn["legal"][0]["move"], info={"nodes": 10**30})
    assert "The move counts" in (await ada.next())["message"]
    await ada.send(type="resign", id=turn["id"])  # answered already
    assert (await ada.next())["code"] == "unknown_turn"
    arena.autoplay(ada), arena.autoplay(bob)
    assert endings(await arena.finish(tournament)) == ["played"] * 2


async def test_a_reply_may_come_in_fragments(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.create("ada", "bob")
    reply = json.dumps({"type": "resign", "id": (await ada.next("turn"))["id"]})
    await ada.socket.send([reply[:9], reply[9:]])
    assert (await ada.next("end"))["ending"] == "resigned"


async def test_a_huge_message_closes_the_connection(arena):
    wire = await arena.connect("ada")
    await wire.socket.send("x" * (MESSAGE_BYTES + 1))
    assert await wire.close_code() == 1009
    assert str(MESSAGE_BYTES) in wire.socket.close_reason


@pytest.mark.parametrize("kind", ["send", "ping"])
async def test_a_flood_is_cut_off(arena, kind):
    wire = await arena.connect("ada")
    seen = arena.autoplay(wire)
    with contextlib.suppress(ConnectionClosed):
        for number in range(5000):
            await getattr(wire.socket, kind)(str(number))
    assert await wire.close_code() == 1008
    await eventually(lambda: seen and seen[-1]["code"] == "too_many_messages")
    assert await others_can_play(arena)


@pytest.mark.slow
async def test_a_peer_that_never_reads_is_cut_off(arena, monkeypatch):
    monkeypatch.setattr(limits, "UNREAD_BYTES", 100_000)
    deaf = await arena.connect("deaf", capacity=1000)
    deaf.socket.transport.pause_reading()
    await arena.bot("bob", capacity=1000)
    settings = {"rules": "take", "positions": ["500"], "pairs": 1000, "move_time": 60}  # 15 MB of turns
    await arena.create("deaf", "bob", **settings)
    await eventually(lambda: not arena.parts.lobby.connections("deaf"))
    assert await others_can_play(arena)


async def test_revoking_closes_every_connection_and_the_token_is_dead(arena):
    wires = [await arena.connect("ada") for _ in range(2)]
    assert (await arena.post("/bots/revoke", {"name": "ada"})).status_code == 204
    wires.append(await arena.open())
    await wires[-1].send(type="hello", protocol=1, token=arena.tokens.pop("ada"))
    for wire in wires:
        assert ((await wire.next())["code"], await wire.close_code()) == ("bad_token", 1008)
    await arena.connect("ada")  # registered anew
