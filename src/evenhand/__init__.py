"""Evenhand tells a community's stewards where to look, and shows that it is fair about it.

Start from ``evenhand.edits``, ``evenhand.threads`` or ``evenhand.reviews``.
"""

import os

__version__ = "0.1.0"

# onnxruntime reads this once, when it loads, and otherwise reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
