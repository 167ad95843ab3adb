"""A bundle's tables of listeners, sockets and descriptors."""

from collections import defaultdict

from tunediff.engine.formats.frames import Frames, natural, table_rows
from tunediff.engine.formats.observed import Kind, Listener, Metric, Point, SocketCount
from tunediff.engine.formats.observed.metrics import Family


def listeners(samples: Frames, owners: Frames) -> tuple[Listener, ...] | None:
    if not samples.all:
        return None
    pids = defaultdict(list)
    for _, text in owners.all:
        for (inode, owner), _ in table_rows(text, "inode", "pid"):
            if (pid := natural(owner)) is not None:
                pids[inode].append(pid)

    queues: dict[tuple[str, str, str], list[Point]] = defaultdict(list)
    limits = {}
    for time, text in samples.all:
        rows = table_rows(text, "address", "port", "inode", "queue", "limit")
        for (address, port, inode, queue, limit), _ in rows:
            if (depth := natural(queue)) is not None:
                queues[address, port, inode].append((time, depth))
                limits[address, port, inode] = limit

    found = []
    for (address, port, inode), points in queues.items():
        if (number := natural(port)) is not None:
            limit = limits[address, port, inode]
            deepest = max(depth for _, depth in points)
            source = samples.source(f"{address} port {port}: Recv-Q {deepest} Send-Q {limit}")
            found.append(
                Listener(address, number, natural(limit), tuple(points), source, tuple(pids[inode]))
            )
    return tuple(found)


def socket_counts(censuses: Frames) -> tuple[SocketCount, ...] | None:
    if not censuses.all:
        return None
    counts: dict[tuple[str, str, str, int], dict[float, int]] = defaultdict(dict)
    for time, text in censuses.all:
        for cells, _ in table_rows(text, "direction", "state", "address", "port", "count"):
            port, count = natural(cells[3]), natural(cells[4])
            if port is not None and count is not None:
                counts[cells[0], cells[1], cells[2], port][time] = count
    return tuple(
        SocketCount(
            outbound=direction == "out",
            state=state,
            address=address,
            port=port,
            counts=tuple((time, seen.get(time, 0)) for time, _ in censuses.all),
            source=censuses.source(
                f"{direction} {state} {address} port {port}: {max(seen.values())} sockets"
            ),
        )
        for (direction, state, address, port), seen in counts.items()
    )


def descriptors(frames: Frames) -> Family:
    def find(column: str) -> Metric | None:
        def pick(text: str) -> tuple[float, str] | None:
            for (cell,), _ in table_rows(text, column):
                return float(cell), f"{cell} {column}"
            return None

        return frames.metric(Kind.GAUGE, pick)

    return find
