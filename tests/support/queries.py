from contextlib import contextmanager

from django.db import connection


@contextmanager
def sql_sent():
    """Django's own log of queries has no text for those that PostgreSQL has prepared."""
    sent = []

    def note(execute, sql, *more):
        sent.append(sql)
        return execute(sql, *more)

    with connection.execute_wrapper(note):
        yield sent
