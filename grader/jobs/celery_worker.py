"""`grader worker`: Celery processes that each hold a Worker, and set it to work on any news."""

import multiprocessing
import os
import socket
import tempfile
import time
from contextlib import suppress
from threading import Thread

import billiard.pool
from celery.signals import setup_logging, worker_process_init, worker_process_shutdown
from kombu.exceptions import OperationalError
from kombu.transport.virtual import QoS
from redis import RedisError

from grader.jobs import broker
from grader.jobs.worker import Worker
from grader.settings import Settings

SHIFT_SECONDS = 5  # a task hands over after this, so that a shutdown never waits for a whole regrade
PULSE_SECONDS = 2


def run_worker(settings: Settings, broker_url: str) -> int:
    """Returns the exit status."""
    app = broker.celery_app(broker_url, socket_timeout=5)  # above the consumer's poll of one second
    app.conf.update(
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_proc_alive_timeout=120,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    # A process that exits waits 300 tenths of a second for Celery to take its last task's result, which a
    # Celery that is shutting down may never do. Our tasks have no result.
    billiard.pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 10
    QoS.restore_at_shutdown = False  # or unfinished news is dumped into a file whenever Redis goes away
    redis = broker.connect(broker_url)
    worker: Worker | None = None

    def tell(submission_id: int) -> None:
        with suppress(RedisError):
            redis.publish(broker.RESULTS, submission_id)

    def pulse() -> None:
        while True:
            with suppress(RedisError):
                redis.set(broker.WORKER_ALIVE, 1, ex=3 * PULSE_SECONDS)
            time.sleep(PULSE_SECONDS)

    def own_worker() -> Worker:
        """Celery ignores a failure at start-up, so a process that had one tries again with each task."""
        nonlocal worker
        if worker is None:
            worker = Worker(settings, tell)
            Thread(target=pulse, daemon=True).start()
        return worker

    def work() -> None:
        if own_worker().work(SHIFT_SECONDS):
            with suppress(OperationalError):  # the sweeper repeats lost news
                app.send_task(broker.TASK, retry=False)

    app.task(name=broker.TASK)(work)
    setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace our handler
    worker_process_init.connect(lambda **_: own_worker().warm_up(), weak=False)
    worker_process_shutdown.connect(lambda **_: worker.close() if worker else None, weak=False)
    # Or Celery makes a folder for files that it unlinks at once, and leaves it behind when it is killed.
    vars(multiprocessing.current_process())["_config"]["tempdir"] = tempfile.gettempdir()
    celery = app.Worker(
        hostname=f"grader-{os.getpid()}@{socket.gethostname()}",
        concurrency=settings.workers,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    celery.start()
    return int(celery.exitcode or 0)
