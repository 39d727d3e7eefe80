"""Makes random code repeatable."""

import random

import numpy as np


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def tie_entropy_to_seed() -> None:
    """`default_rng()` and its kin ignore `np.random.seed`; this is where they get their entropy."""
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
