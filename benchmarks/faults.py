"""1,000 uploads while processes are killed, servers restart and disks fill up"""

from benchmarks.timing import header, row
from grader.store.models import Run
from tests.server.drill import Drill, faults_of, kill_every_worker_that_takes_one_upload
from tests.server.installation import STACKS, installation

UPLOADS, STUDENTS = 1000, 400
RECOVERY_SECONDS = 60


def main(kinds=STACKS):
    print("Recovery is the time from the end of a fault until every upload so far has its result.\n")
    header("Stack", "Fault", "Uploads", "Sent again", "Runs repeated", "Recovery")
    slowest = max(seconds for kind in kinds for seconds in recoveries(kind))
    assert slowest <= RECOVERY_SECONDS
    print("\nEach upload has one result, the right one, and its time. No process or scratch folder is left.")


def recoveries(kind):
    with installation(kind, small_disks=True) as site:
        if not site.has_small_disks:
            row(STACKS[kind], "Not tried, as mounting is not allowed: full disks, older checks", *"----")
        drill, faults, before = Drill(site, STUDENTS), faults_of(site), (0, 0, 0)
        with site.supervised():
            for fault in faults:
                drill.suffer(fault, -(-UPLOADS // len(faults)))
                yield (seconds := drill.recover())
                after = len(drill.receipts), drill.sent_again, len(drill.runs(Run.attempts > 1))
                counts = [new - old for new, old in zip(after, before, strict=True)]
                row(STACKS[kind], fault.__name__.replace("_", " "), *counts, f"{seconds:.1f} s")
                before = after
            drill.verify()
            kill_every_worker_that_takes_one_upload(drill)
        drill.verify_nothing_is_left()
