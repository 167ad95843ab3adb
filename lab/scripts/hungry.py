#!/usr/bin/python3
"""hungry PORT MIB: forks a worker for each client, which needs that much memory to answer."""

import contextlib
import os
import socket
import sys

with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as server:
    while True:
        client, _ = server.accept()
        if os.fork() == 0:
            report = b"x" * (int(sys.argv[2]) << 20)
            with contextlib.suppress(OSError):
                client.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
            os._exit(0)
        os.wait()
        client.close()
