"""Records worked out from the protocols' definitions, with no use of our encoders or decoders."""

POSES = [((20, 5, -10), (90, 0, 0)), ((8, -15.5, 22.25), (-135, 30, 60))]  # inches; azimuth, elevation, roll
_FLOATS = [
    bytes.fromhex("0000a041 0000a040 000020c1 f304353f 00000000 00000000 f304353f"),
    bytes.fromhex("00000041 000078c1 0000b241 28604d3e 9fa7c83e 6b89b8be 658652bf"),
]


def _hex(*records):
    return [bytes.fromhex(record) for record in records]


WORKED = {
    "fastrak angles": [
        b"01   20.00   5.00 -10.00  90.00   0.00   0.00\r\n",
        b"02    8.00 -15.50  22.25-135.00  30.00  60.00\r\n",
    ],
    "fastrak quaternion": [
        b"01   20.00   5.00 -10.00 0.7071 0.0000 0.0000 0.7071\r\n",
        b"02    8.00 -15.50  22.25 0.2006 0.3919-0.3604-0.8224\r\n",
    ],
    "fastrak floats": [b"01 " + _FLOATS[0] + b"\r\n", b"02 " + _FLOATS[1] + b"\r\n"],
    "fastrak floats and stylus": [b"01 " + _FLOATS[0] + b" 0\r\n", b"02 " + _FLOATS[1] + b" 1\r\n"],
    "fastrak 16BIT": _hex("303120 eb0a5b024a7a 212d00000000212d", "303220 ab044d77070c 6b0c0a1977682f4b"),
    "isotrak binary": _hex(
        "b0312a1827460920 746c025a00000006 00025a02", "b03220230f346168 7e2b2c192a325e44 513e1607"
    ),
    "liberty angles": [
        b"01    20.000    5.000  -10.000   90.000    0.000    0.000 \r\n",
        b"02     8.000  -15.500   22.250 -135.000   30.000   60.000 \r\n",
    ],
    "liberty floats": [b"LY\x01C\0\0\x1c\0" + _FLOATS[0], b"LY\x02C\0\0\x1c\0" + _FLOATS[1]],
    "liberty floats and stylus": [
        b"LY%cC\0\0\x22\0%s\0\0\0\0\r\n" % (station, floats) for station, floats in enumerate(_FLOATS, 1)
    ],
    "patriot floats and time": [
        b"PA%cC\0\0\x21\0%s\xe8\x03\0\0 " % (station, floats) for station, floats in enumerate(_FLOATS, 1)
    ],
    "bird angles": _hex("c72372081c6e 002000000000", "9c0e39644727 0050550a2b15"),
    "bird matrix": _hex(
        "c72372081c6e 000000400000 7f3f00000000 000000007f3f",
        "9c0e39644727 675804033f4d 67586355701b 006000305b1b",
    ),
    "flock": _hex("c72372081c6e 212d000000005f52 01", "9c0e39644727 6b0c766609175134 02"),
    "flock with an ERC": _hex("f2081c02477b 212d000000005f52 02", "c7030e797209 6b0c766609175134 03"),
}
