"""Prints the memories for a design of LANES lanes. Given that design's RESULT too, checks it against NumPy."""

import json
import sys
from pathlib import Path

import numpy as np

lanes = int(sys.argv[1])
a, b = np.random.default_rng(1).integers(0, 256, (2, 32), dtype=np.uint8)


def memory(words: list[int], width: int) -> dict[str, object]:
    return {"data": words, "format": {"numeric_type": "bitnum", "is_signed": False, "width": width}}


if len(sys.argv) == 2:
    packed = {name: memory(vector.view(f"<u{lanes}").tolist(), 8 * lanes) for name, vector in {"a": a, "b": b}.items()}
    print(json.dumps(packed | {"dot": memory([0], 21)}))
else:
    result = json.loads(Path(sys.argv[2]).read_text())
    np.testing.assert_equal(result["memories"]["dot"][0], a.astype(int) @ b)
