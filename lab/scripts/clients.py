#!/usr/bin/python3
"""clients PORT SECONDS RATE KEEP: opens RATE loopback connections a second, KEEP at a time."""

import collections
import contextlib
import socket
import sys
import time

port, seconds, rate, keep = map(int, sys.argv[1:])
held: collections.deque[socket.socket] = collections.deque()
deadline = time.monotonic() + seconds
while time.monotonic() < deadline:
    with contextlib.suppress(OSError):
        client = socket.create_connection(("127.0.0.1", port), timeout=2)
        client.sendall(b"PING\r\n")
        answer = client.recv(4096)
        if answer and not answer.startswith(b"-ERR"):
            held.append(client)
    if len(held) > keep:
        held.popleft().close()
    time.sleep(1 / rate)
