"""One process of the built-in pool. It reads news of work until the input ends, and writes of results."""

import os
import signal
import sys
import time
from contextlib import closing, suppress
from threading import Event, Thread, main_thread

from grader.jobs.pool import READY
from grader.jobs.worker import Worker
from grader.logs import start_logging
from grader.settings import read_settings

POLL_SECONDS = 2
STOP_SECONDS = 5


def _listen(news: Event) -> None:
    while os.read(0, 4096):
        news.set()
    signal.pthread_kill(main_thread().ident or 0, signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os._exit(1)


def main() -> None:
    results = os.dup(1)
    os.dup2(2, 1)  # whatever a check prints must not pass for a result

    def say(line: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(results, line)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    start_logging(settings := read_settings())
    news = Event()
    Thread(target=_listen, args=(news,), daemon=True).start()
    with closing(Worker(settings, lambda submission_id: say(b"%d\n" % submission_id))) as worker:
        say(READY)
        worker.warm_up()
        while True:
            news.clear()
            worker.work()
            news.wait(POLL_SECONDS)


if __name__ == "__main__":
    main()
