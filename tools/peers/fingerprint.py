"""Identify a peer's input in a way that tolerates last-digit floating-point differences.

Rounding before hashing would still fail for a number on a rounding boundary. So everything but the
decimal numbers is hashed, and the numbers are reduced to sums that are compared with a tolerance.
"""

import hashlib
import json
import re
from math import sqrt
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from tools.peers.environment import encode_argument

NUMBER_TOLERANCE = 1e-6  # absolute below 1 and relative above it: about 8 units of float32
CHECKSUM_COUNT = 3
_DECIMAL_NUMBER = re.compile(rb"(-?\d++\.\d++)")


class Fingerprint(TypedDict):
    """The hash of an input's text, and random projections of its decimal numbers."""

    sha256: str
    number_count: int
    checksums: list[float]


def _serialize(value: Any) -> bytes:
    if isinstance(value, Path):
        return value.read_bytes()
    return json.dumps(value, default=encode_argument).encode()


def compute_fingerprint(arguments: dict[str, Any]) -> Fingerprint:
    """Fingerprint keyword arguments. A ``Path`` counts as the content of its file."""
    data = b"\0".join(f"{name}=".encode() + _serialize(arguments[name]) for name in arguments)
    parts = _DECIMAL_NUMBER.split(data)
    numbers = np.arcsinh(np.fromiter(map(float, parts[1::2]), float))
    random = np.random.RandomState(0)  # NumPy guarantees this class's stream across releases.
    checksums = [numbers @ random.uniform(-1, 1, len(numbers)) for _ in range(CHECKSUM_COUNT)]
    return {
        "sha256": hashlib.sha256(b"\0".join(parts[::2])).hexdigest()[:16],
        "number_count": len(numbers),
        "checksums": [round(float(checksum), 9) for checksum in checksums],
    }


def match_fingerprints(first: Fingerprint, second: Fingerprint) -> bool:
    """Return whether two inputs are equal except for rounding errors."""
    # The sum of n independent errors grows as the square root of n.
    tolerance = NUMBER_TOLERANCE * sqrt(first["number_count"])
    return first["sha256"] == second["sha256"] and all(
        abs(a - b) <= tolerance for a, b in zip(first["checksums"], second["checksums"])
    )
