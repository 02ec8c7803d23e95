"""The websockets library, used in its plain way, is the judge."""

import random

import pytest
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side, State

from dicecup_runner.wire.framing import Framing

LENGTHS = 0, 1, 125, 126, 127, 4000, 2**16 - 1, 2**16, 70_000
OTHER = {Side.SERVER: Side.CLIENT, Side.CLIENT: Side.SERVER}


def open_protocol(side):
    return Protocol(side, state=State.OPEN, max_size=2**20)


def read_by_library(side, reads):
    protocol = open_protocol(side)
    for data in reads:
        protocol.receive_data(data)
    return [(frame.opcode, bytes(frame.data), frame.fin) for frame in protocol.events_received()], protocol.state


def read_by_framing(side, reads):
    """Also how many reads took the short way."""
    framing, frames, short = Framing(protocol := open_protocol(side)), [], 0
    for data in reads:
        if (text := framing.lone_text(data)) is None:
            frames += [(frame.opcode, bytes(frame.data), frame.fin) for frame in framing.events_in(data)]
        else:
            frames.append((Opcode.TEXT, text, True))
            short += 1
    return (frames, protocol.state), short


def on_the_wire(side, text=b"hello", opcode=Opcode.TEXT, fin=True):
    """As that side receives it."""
    return Frame(opcode, text, fin).serialize(mask=side is Side.SERVER)


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("length", LENGTHS)
def test_the_library_reads_what_is_written(side, length):
    text = random.Random(length).randbytes(length)
    frame = Framing(open_protocol(side)).text_frame(text)
    assert read_by_library(OTHER[side], [frame]) == ([(Opcode.TEXT, text, True)], State.OPEN)
    assert len(frame) == len(on_the_wire(OTHER[side], text))


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("seed", range(8))
def test_any_traffic_cut_anywhere_is_read_as_the_library_reads_it(side, seed):
    rng, reads = random.Random(seed), [b""]
    for _ in range(60):
        text = rng.randbytes(rng.choice(LENGTHS[:6] * 5 + LENGTHS))
        ping = on_the_wire(side, b"", Opcode.PING)
        fragments = [on_the_wire(side, text, fin=False), ping, on_the_wire(side, b"end", Opcode.CONT)]
        for frame in rng.choice([[on_the_wire(side, text)]] * 3 + [[ping], fragments]):
            cut = rng.choice([0, 0, 0, 1, 3, rng.randrange(len(frame))])
            reads[-1] += frame[:cut]
            reads += [frame[cut:], b""] if rng.random() < 0.8 else [frame[cut:]]
    reads = [data for data in reads if data]
    found, short = read_by_framing(side, reads)
    assert found == read_by_library(side, reads)
    assert short > 0


@pytest.mark.parametrize("side", Side)
def test_the_short_way_is_taken_again_after_other_traffic(side):
    frame = on_the_wire(side)
    long = on_the_wire(side, bytes(70_000))
    assert read_by_framing(side, [frame, frame[:3], frame[3:], frame + frame, long, frame])[1] == 2


@pytest.mark.parametrize("side", Side)
@pytest.mark.slow
def test_mistakes_are_left_to_the_library(side):
    frame = on_the_wire(side)
    head = bytes([0x81, len(frame)] if side is Side.CLIENT else [0x81, 0x80 | len(frame), 0, 0, 0, 0])
    for reads in (
        [on_the_wire(OTHER[side])],  # masked the wrong way
        [bytes([frame[0] | 0x40]) + frame[1:]],  # compressed
        [on_the_wire(side, fin=False), frame],  # a new message within another
        [on_the_wire(side, b"", Opcode.CLOSE), frame],
        [head, frame],  # a message whose text looks like a frame
    ):
        assert read_by_framing(side, reads) == (read_by_library(side, reads), 0)
