"""Speech through a jitter buffer, over a made-up network."""

import functools
from typing import NamedTuple

import numpy as np

from engine.sound.codec import Encoder, unpack
from engine.sound.jitter import JitterBuffer
from engine.sound.output import FRAME, FRAME_S
from tests.engine.sound.studio import speech


class Call(NamedTuple):
    samples: np.ndarray
    played: dict[int, float]  # by frame: from the end of its recording to when it was read
    concealed: int


class Numbered(bytes):
    number: int


@functools.cache
def packets():
    encoder = Encoder()
    return [encoder.pack(number, frame) for number, frame in enumerate(speech(3.0).reshape(-1, FRAME))]


def call(transits_s, speed=1.0):
    """A frame for each transit; an infinite one is lost. The talker's clock runs at `speed`."""
    sent_s = np.arange(len(transits_s)) * FRAME_S / speed
    arrivals = sorted((at_s, number) for number, at_s in enumerate(sent_s + transits_s) if at_s < np.inf)[
        ::-1
    ]
    buffer, frames, played = JitterBuffer(), [], {}
    decode = buffer._decoder.decode

    def spy(payload, earlier=False):
        if payload and not earlier:
            played[payload.number] = now_s - sent_s[payload.number]
        return decode(payload, earlier)

    buffer._decoder.decode = spy
    for now_s in np.arange(0.007, arrivals[0][0] + 0.3, FRAME_S):
        while arrivals and arrivals[-1][0] <= now_s:
            number = arrivals.pop()[1]
            payload = Numbered(unpack(packets()[number % len(packets())])[1])
            payload.number = number
            buffer.add(number, payload)
        frames.append(buffer.read())
    return Call(np.concatenate(frames), played, buffer.concealed)
