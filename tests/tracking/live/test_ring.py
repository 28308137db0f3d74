import subprocess
import sys

from tests.conftest import ROOT
from tracking.devices.reading import Reading
from tracking.live.ring import SLOTS, STATUS_BYTES, Ring, Status, new_memory

WRITER = """
from tracking.devices.reading import Reading
from tracking.live.ring import Ring
ring = Ring(1)
for n in range(1, 200_001):
    ring.write(n, n, Reading(1, (n, n, n), (n, n, n, n)))
"""


def write(ring, numbers):
    for n in numbers:
        ring.write(n, n, Reading(1, (n, n, n), (n, n, n, n)))


def test_a_racing_writer_is_never_read_torn():
    with new_memory() as memory:
        ring, last = Ring(memory.fileno()), 0
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=memory, cwd=ROOT) as writer:
            while (measurements := ring.read()) or writer.poll() is None or (measurements := ring.read()):
                for time_s, arrival_s, reading in measurements:
                    assert {time_s, arrival_s, *reading.position, *reading.rotation} == {time_s}
                    assert time_s > last
                    last = time_s
    assert last == 200_000


def test_an_entry_is_not_there_until_every_one_of_its_bytes_is():
    """As on Arm, where stores may become visible in any order."""
    with new_memory() as memory:
        writer, reader = Ring(memory.fileno()), Ring(memory.fileno())
        write(writer, [1.234])
        shared = writer._memory
        for at in (at for at in range(STATUS_BYTES, STATUS_BYTES + 200) if shared[at]):
            kept, shared[at] = shared[at], 0
            assert reader.read() == []
            shared[at] = kept
        assert [measurement.time_s for measurement in reader.read()] == [1.234]


def test_a_reader_that_fell_behind_goes_on_from_newer_entries():
    with new_memory() as memory:
        writer, reader = Ring(memory.fileno()), Ring(memory.fileno())
        write(writer, range(SLOTS + 10))
        assert [measurement.time_s for measurement in reader.read()] == list(range(SLOTS, SLOTS + 10))
        writer.announce(Status("lost", "\N{TENNIS RACQUET AND BALL}" * 5000, (1, 2)))
        assert reader.status().stations == (1, 2)
