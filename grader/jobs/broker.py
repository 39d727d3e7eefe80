"""Redis, as the server sees it. It carries only news, so losing it delays grading and loses nothing."""

import logging
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Semaphore, Thread

from celery import Celery
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

log = logging.getLogger(__name__)

TASK = "grader.work"
QUEUE = "grader"
RESULTS = "grader:results"  # a channel, of the ids of graded submissions
WORKER_ALIVE = "grader:worker-alive"  # a key that expires unless some worker renews it


def connect(url: str) -> Redis:
    """A client that fails within a second, even if Redis is frozen."""
    return Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=Retry(NoBackoff(), 0))


def celery_app(url: str, socket_timeout: float) -> Celery:
    app = Celery("grader", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        broker_transport_options={
            "socket_timeout": socket_timeout,
            "socket_connect_timeout": socket_timeout,
            "max_retries": 0,
            # News needs no redelivery, and an ack that fails with Redis costs a worker one process for good.
            "ack_emulation": False,
        },
    )
    return app


class Broker:
    """Talks to Redis from threads of its own, so that no request ever waits for it."""

    def __init__(self, url: str, tell: Callable[[int], None]) -> None:
        self._celery = celery_app(url, socket_timeout=1)
        self._redis = connect(url)
        self._tell = tell
        self._news = Semaphore(0)  # counted, so that each upload can wake a worker of its own
        self._closed = Event()
        for job in (self._publish, self._listen):
            Thread(target=job, daemon=True).start()

    def announce(self) -> None:
        self._news.release()

    def can_grade(self) -> bool:
        try:
            return bool(self._redis.exists(WORKER_ALIVE))
        except RedisError:
            return False

    def close(self) -> None:
        self._closed.set()
        self._news.release()

    def _publish(self) -> None:
        while self._news.acquire() and not self._closed.is_set():
            try:
                self._celery.send_task(TASK, retry=False)
            except Exception as error:
                log.warning("The broker cannot be reached, so uploads wait in the database: %s", error)

    def _listen(self) -> None:
        while not self._closed.is_set():
            with suppress(RedisError), self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                channel.subscribe(RESULTS)
                while not self._closed.is_set():
                    if (message := channel.get_message(timeout=1)) and message["data"].isdigit():
                        self._tell(int(message["data"]))
            self._closed.wait(1)
