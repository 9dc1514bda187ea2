"""The recipes and benchmarks need data that the tests lack, so a moved name would go unseen."""

import importlib
import pkgutil

import pytest

pytestmark = pytest.mark.slow

PEERS = {"benchmarks.edits_peer"}
"""It runs under a Python that has revscoring."""


@pytest.mark.parametrize("package", ["training", "benchmarks"])
def test_every_module_imports(package):
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    modules = [importlib.import_module(each.name) for each in found if each.name not in PEERS]
    assert any(hasattr(module, "main") for module in modules)
