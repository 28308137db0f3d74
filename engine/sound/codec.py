"""Speech in packets: a version, the number of the frame, and 20 ms of Opus."""

import ctypes
import functools
import struct
from ctypes import c_char_p, c_float, c_int, c_void_p

import numpy as np
import opuslib_next

from engine.sound.output import FRAME, RATE_HZ, Samples

VERSION = 1
HEADER = struct.Struct("<BI")
MOST_BYTES = 256
BITS_PER_S = 24_000
EXPECTED_LOSS = 5  # percent; each packet then carries a rough copy of the one before
COMPLEXITY = 5  # of 10


class Encoder:
    def __init__(self) -> None:
        self._opus = opuslib_next.Encoder(RATE_HZ, 1, "voip")
        self._opus.bitrate, self._opus.complexity = BITS_PER_S, COMPLEXITY
        self._opus.inband_fec, self._opus.packet_loss_perc = 1, EXPECTED_LOSS

    def pack(self, number: int, frame: Samples) -> bytes:
        payload: bytes = opuslib_next.api.encoder.encode_float(
            self._opus.encoder_state, frame.astype(np.float32).tobytes(), FRAME, MOST_BYTES - HEADER.size
        )
        return HEADER.pack(VERSION, number % 2**32) + payload


def unpack(packet: bytes) -> tuple[int, bytes] | None:
    """The frame's number and its Opus, or None for anything but a packet of speech."""
    if not HEADER.size < len(packet) <= MOST_BYTES:
        return None
    (version, number), payload = HEADER.unpack_from(packet), bytes(packet[HEADER.size :])
    if version != VERSION or _opus().opus_packet_get_nb_samples(payload, len(payload), RATE_HZ) != FRAME:
        return None
    return number, payload


class Decoder:
    def __init__(self) -> None:
        self._state = ctypes.create_string_buffer(_opus().opus_decoder_get_size(1))
        self._clipping = (c_float * 1)()
        _opus().opus_decoder_init(self._state, RATE_HZ, 1)

    def decode(self, payload: bytes | None, earlier: bool = False) -> Samples:
        """A frame, or the rough copy of the `earlier` one. With nothing usable, Opus makes one up."""
        frame, opus = (c_float * FRAME)(), _opus()
        if opus.opus_decode_float(self._state, payload, len(payload or b""), frame, FRAME, earlier) != FRAME:
            opus.opus_decode_float(self._state, None, 0, frame, FRAME, False)
        opus.opus_pcm_soft_clip(frame, FRAME, 1, self._clipping)
        return np.frombuffer(memoryview(frame), np.float32)


@functools.cache
def _opus() -> ctypes.PyDLL:
    """The library again, with calls that keep the interpreter's lock, as in `al.QUICK_CALLS`."""
    opus = ctypes.PyDLL(opuslib_next.api.libopus._name)
    opus.opus_decode_float.argtypes = (c_void_p, c_char_p, c_int, c_void_p, c_int, c_int)
    return opus
