"""Lines of nothing but numbers and commas. They are nearly JSON, whose parser is far quicker than numpy's."""

import msgspec
import numpy as np

from engine.snapshot import Floats

PIECE_CHARACTERS = 1 << 16  # so that its numbers, as Python's objects, stay in the processor's cache
LINE_END = ",null,"
CELLS = msgspec.json.Decoder(list[float | None])
FLOAT_TAG, NULL_TAG = 0xCB, 0xC0  # MessagePack's
PACKED_FLOAT = np.dtype([("tag", "u1"), ("value", ">f8")])


def plain_numbers(text: str, width: int) -> Floats | None:
    """By line and column. None unless every line has `width` numbers, spelt as JSON allows."""
    line = np.dtype([("cells", PACKED_FLOAT, (width,)), ("end", "u1")])
    text = text if text.endswith("\n") else text + "\n"
    packed, start = bytearray(), 0
    while start < len(text):
        end = text.find("\n", start + PIECE_CHARACTERS) + 1 or len(text)
        marked = text[start:end].replace("\n", LINE_END)
        count = (len(marked) - (end - start)) // (len(LINE_END) - 1)
        try:
            cells = CELLS.decode(f"[{marked[:-1]}]")
        except msgspec.DecodeError:
            return None
        if len(cells) != count * (width + 1):
            return None
        packed += msgspec.msgpack.encode(cells)[-count * line.itemsize :]  # the quickest way to an array
        start = end
    if len(packed) % line.itemsize:
        return None
    lines = np.frombuffer(packed, line)
    if (lines["end"] != NULL_TAG).any() or (lines["cells"]["tag"] != FLOAT_TAG).any():
        return None
    return lines["cells"]["value"].astype(float)
