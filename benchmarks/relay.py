"""Two network namespaces, joined by a relay that delays and drops IP packets. Needs Linux and root."""

import fcntl
import heapq
import os
import random
import select
import struct
import subprocess
import threading
import time
from contextlib import ExitStack, suppress

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001
ADDRESSES = {"hub": "10.77.0.1", "players": "10.77.0.2"}  # they exist only inside the namespaces


def ip(*words):
    subprocess.run(["ip", *words], check=True)


class Relay(ExitStack):
    def __init__(self, label, delay_s=0.0, jitter_s=0.0, loss=0.0):
        """The faults are those of each way. Every packet has its own delay, so some overtake others."""
        super().__init__()
        self._delay_s, self._jitter_s, self._loss = delay_s, jitter_s, loss
        self._names = {end: f"bw{os.getpid()}{label}{end[0]}" for end in ADDRESSES}
        self.passed = self.dropped = 0
        self.delayed_s = 0.0  # in all, as measured

    def __enter__(self):
        with ExitStack() as stack:
            ends = [self._open(stack, end) for end in ADDRESSES]
            stop = threading.Event()
            thread = threading.Thread(target=self._carry, args=(*ends, stop))
            thread.start()
            stack.callback(thread.join)
            stack.callback(stop.set)
            self.push(stack.pop_all())
        return self

    def inside(self, end):
        """The start of a command that runs there."""
        return ["ip", "netns", "exec", self._names[end]]

    def _open(self, stack, end):
        name = self._names[end]
        ip("netns", "add", name)
        stack.callback(ip, "netns", "delete", name)
        device = os.open("/dev/net/tun", os.O_RDWR)
        stack.callback(os.close, device)
        fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), TUN_WITHOUT_HEADER))
        ip("link", "set", name, "netns", name)
        ip("-n", name, "address", "add", f"{ADDRESSES[end]}/30", "dev", name)
        for link in (name, "lo"):
            ip("-n", name, "link", "set", link, "up")
        return device

    def _carry(self, one, other, stop):
        chance, flying = random.Random(0), []
        while not stop.is_set():
            wait_s = max(flying[0][0] - time.monotonic(), 0.0) if flying else 0.1
            for device in select.select([one, other], [], [], wait_s)[0]:
                packet, now_s = os.read(device, 1 << 16), time.monotonic()
                if chance.random() < self._loss:
                    self.dropped += 1
                    continue
                due_s = now_s + self._delay_s + chance.uniform(-self._jitter_s, self._jitter_s)
                heapq.heappush(flying, (due_s, now_s, other if device == one else one, packet))
            while flying and flying[0][0] <= time.monotonic():
                _, sent_s, device, packet = heapq.heappop(flying)
                self.passed, self.delayed_s = self.passed + 1, self.delayed_s + time.monotonic() - sent_s
                with suppress(OSError):
                    os.write(device, packet)
