"""Counting what a server asks of its database. Use it on one that has no worker."""

from contextlib import contextmanager

from sqlalchemy import event


@contextmanager
def statements_of(server):
    """Yields a list that gains the first word of each statement."""
    verbs = []

    def note(_connection, _cursor, statement, *_):
        verbs.append(statement.split()[0])

    event.listen(server.runtime.engine, "before_cursor_execute", note)
    try:
        yield verbs
    finally:
        event.remove(server.runtime.engine, "before_cursor_execute", note)
