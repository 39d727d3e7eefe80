"""The process of one search. It yields the CPU to grading and the site, and ends with the server."""

import gc
import os
import sys
from contextlib import closing
from pathlib import Path

from sandbox import kernel


def main(search_id: int, server: int) -> None:
    os.nice(19)  # before the imports, which are much of the work
    kernel.die_with(server)
    Path("/proc/self/oom_score_adj").write_text("1000")
    gc.set_threshold(100_000)  # or the collector walks the syntax trees over and over

    import msgspec

    from grader.copying.findings import examine, store_outcome
    from grader.copying.gathering import gather
    from grader.copying.searches import fail
    from grader.intake.upload import File
    from grader.refusal import Refusal
    from grader.settings import read_settings
    from grader.store.database import Database
    from grader.store.models import Search, Term
    from grader.terms import suite_of

    archives = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[File])
    with closing(Database(read_settings())) as database:
        try:
            with database.reading() as db:
                search = db.get_one(Search, search_id)
                term = db.get_one(Term, search.term_id)
                origins = gather(db, term, search.assignment, archives)
            outcome = examine(suite_of(term, search.assignment), origins)
            with database.writing() as db:
                store_outcome(db, db.get_one(Search, search_id), outcome)
        except Refusal as refusal:
            fail(database, search_id, str(refusal))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
