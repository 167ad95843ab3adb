"""Hold both ends of some loopback connections, until standard input closes."""

import resource
import socket
import sys


def main(connections: int) -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    listener = socket.create_server(("127.0.0.1", 0))
    held = []
    for _ in range(connections):
        client = socket.socket()
        client.connect(listener.getsockname())
        held += [client, listener.accept()[0]]
    sys.stdout.write("ready\n")
    sys.stdout.flush()
    sys.stdin.read()


if __name__ == "__main__":
    main(int(sys.argv[1]))
