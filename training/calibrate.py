"""Fits the confidence of a reading to whether it was right, on tables that training never saw.

Usage: calibrate.py OUT CASES...

Each of CASES is a `cases.jsonl` that `asktab eval --out` writes.
"""

import json
import sys
from pathlib import Path

import numpy as np

PENALTY = 3.0
ROUNDS = 30


def fitted(features: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method."""
    weights, penalty = np.zeros(features.shape[1]), PENALTY * np.eye(features.shape[1])
    for _ in range(ROUNDS):
        chance = 1 / (1 + np.exp(-features @ weights))
        slope = features.T @ (chance - is_right) + penalty @ weights
        weights -= np.linalg.solve((features.T * chance * (1 - chance)) @ features + penalty, slope)
    return weights


def main(out: Path, *cases: Path) -> None:
    lines = [line for path in cases for line in path.open()]
    readings = [reading for line in lines for reading in json.loads(line).get("readings", [])]
    names = sorted({name for reading in readings for name in reading["evidence"]})
    features = np.array([[reading["evidence"].get(name, 0.0) for name in names] for reading in readings])
    is_right = np.array([reading["is_right"] for reading in readings], float)
    weights = fitted(features, is_right)
    out.write_text(json.dumps(dict(zip(names, weights.round(3).tolist())), indent=2) + "\n")
    tenths = (10 / (1 + np.exp(-features @ weights))).astype(int)
    for tenth in np.unique(tenths):
        own = is_right[tenths == tenth]
        print(f"confidence from {tenth / 10:.1f}: {own.mean():.0%} of {len(own)} are right")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
