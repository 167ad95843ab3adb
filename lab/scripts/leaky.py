#!/usr/bin/python3
"""leaky PORT leak|close: answers each client, and may forget to close its socket."""

import socket
import sys

forgotten = []
with socket.create_server(("127.0.0.1", int(sys.argv[1])), backlog=1024) as server:
    while True:
        client, _ = server.accept()
        client.recv(4096)
        client.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
        if sys.argv[2] == "leak":
            forgotten.append(client)
        else:
            client.close()
