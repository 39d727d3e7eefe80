"""A dry run for a spare child. The first touch of each inherited page is a fault, best taken while idle."""

import sys

import numpy as np

from sandbox import requests
from sandbox.codec import Handle
from sandbox.server import Server

_SOURCE = b'''
"""A little of what solutions commonly do."""
import numpy as np

def work(x, options):
    centred = (x - x.mean(axis=0)) / np.std(x, axis=0)
    scores = np.exp(-np.sum(centred**2, axis=1) / 2) + np.log(np.sqrt(np.abs(x).max(axis=1)) + 1)
    labels = np.where(scores > options["limit"], 1, 0)[np.argsort(scores)]
    sizes = [np.linalg.norm(column) for column in np.vstack([x, np.ones(4)]).T]
    return {"labels": labels, "product": centred.T @ centred, "best": (np.argmax(sizes), float(sizes[0]))}
'''
_CALL = requests.call(Handle("work"), (np.arange(80.0).reshape(20, 4), {"limit": 0.5}))


def rehearse() -> None:
    server = Server("")
    server.run(_SOURCE, "/rehearsal.py", {"work": ["work"]})
    server.answer(_CALL)
    del sys.modules["rehearsal"]
