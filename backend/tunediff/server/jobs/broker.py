"""The Celery application, on Redis or in memory. Its messages only say that there is work."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from celery import Celery
from kombu import Exchange, Queue
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from sqlalchemy import event
from sqlalchemy.orm import Session, sessionmaker

from tunediff.server.jobs.registry import PERIODIC
from tunediff.server.jobs.runner import LEASE, Runner
from tunediff.server.jobs.service import take_nudges
from tunediff.server.platform.settings import Settings

RUN_JOB = "tunediff.run_job"
RUN_PERIODIC = "tunediff.run_periodic"
TIMEOUT_SECONDS = 2
REST_SECONDS = 5
SWEEP_BATCH = 500

log = logging.getLogger(__name__)


class Broker:
    def __init__(self, settings: Settings, sessions: sessionmaker[Session]) -> None:
        self.sessions = sessions
        self._redis_url = settings.redis_url
        self._resting_until = 0.0
        self.celery = Celery("tunediff", set_as_current=False)
        self.celery.conf.update(_common_options())
        self.celery.conf.update(
            _redis_options(settings.redis_url) if settings.redis_url else _memory_options()
        )

        runner = Runner(sessions)

        @self.celery.task(name=RUN_JOB, shared=False)
        def job_task() -> None:
            runner.run_next()

        @self.celery.task(name=RUN_PERIODIC, shared=False)
        def periodic_task(name: str) -> None:
            with sessions.begin() as db:
                PERIODIC[name].run(db)

        event.listen(sessions, "after_commit", self._send_nudges)
        event.listen(sessions, "after_rollback", take_nudges)

    def start_chore(self, name: str) -> None:
        with self._tolerating_outage():
            self.celery.send_task(RUN_PERIODIC, [name], retry=False, ignore_result=True)

    def count_nudges(self) -> int:
        connections: Any = self.celery.pool  # Its stubs take it for a pool of producers.
        with connections.acquire(block=True) as connection:
            queue = self.celery.conf.task_default_queue
            return int(connection.default_channel.queue_declare(queue).message_count)

    def is_reachable(self) -> bool:
        if self._redis_url is None:
            return True
        try:
            with Redis.from_url(
                self._redis_url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=None,
            ) as redis:
                return bool(redis.ping())
        except RedisError:
            return False

    def _send_nudges(self, db: Session) -> None:
        nudges = take_nudges(db)
        if nudges is None or time.monotonic() < self._resting_until:
            return
        with self._tolerating_outage():
            lost = nudges.at_least and min(nudges.at_least - self.count_nudges(), SWEEP_BATCH)
            for _ in range(max(nudges.new, lost)):
                self.celery.send_task(RUN_JOB, retry=False, ignore_result=True)

    @contextmanager
    def _tolerating_outage(self) -> Iterator[None]:
        """Nudges rest after an error, so that a broker outage does not slow the API."""
        try:
            yield
        except (OperationalError, RedisError, OSError) as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            log.warning("Cannot reach the broker, so jobs wait in the database: %s", error)


def _common_options() -> dict[str, Any]:
    return {
        "task_ignore_result": True,
        "worker_enable_remote_control": False,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        # The default scheduler keeps a file, and these intervals need no memory of the past.
        "beat_scheduler": "celery.beat:Scheduler",
        "beat_schedule": {
            name: {
                "task": RUN_PERIODIC,
                "args": [name],
                "schedule": chore.seconds,
                # Workers that were away for a day need not run a day's worth.
                "options": {"expires": max(chore.seconds, LEASE.total_seconds())},
            }
            for name, chore in PERIODIC.items()
        },
    }


def _queues(name: str) -> dict[str, Any]:
    """Chores have their own, so that they wait behind no backlog and are not counted as nudges."""
    chores = f"{name}.chores"
    return {
        "task_default_queue": name,
        "task_queues": [Queue(each, Exchange(each), routing_key=each) for each in (name, chores)],
        "task_routes": {RUN_PERIODIC: {"queue": chores}},
    }


def _redis_options(url: str) -> dict[str, Any]:
    return {
        "broker_url": url,
        "broker_transport_options": {
            "visibility_timeout": 5 * LEASE.total_seconds(),
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_timeout": TIMEOUT_SECONDS,
            "max_retries": 0,
        },
        **_queues("tunediff"),
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "task_time_limit": LEASE.total_seconds(),
        "worker_prefetch_multiplier": 1,
        "worker_cancel_long_running_tasks_on_connection_loss": True,
    }


def _memory_options() -> dict[str, Any]:
    return {
        "broker_url": "memory://localhost/",
        "broker_transport_options": {"polling_interval": 0.05},
        # Memory queues are global to the process.
        **_queues(f"tunediff-{uuid4().hex}"),
        # With a prefetch limit, this transport's loop stalls for two seconds between messages.
        "worker_prefetch_multiplier": 0,
    }
