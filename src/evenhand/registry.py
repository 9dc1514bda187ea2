"""Which kinds there are, and where their folders lie. Listing them imports none.

A kind is a package with an ``assets`` folder: one of ours, or one that ``EVENHAND_KINDS`` names.
"""

import importlib
import importlib.util
import os
from functools import cache
from pathlib import Path
from types import ModuleType

from evenhand.errors import InputError

KINDS_VARIABLE = "EVENHAND_KINDS"


@cache
def _packages() -> dict[str, tuple[str, Path]]:
    """Each kind's package and its assets, by the last part of the package's name."""
    ours = sorted(Path(__file__).parent.glob("*/assets"))
    found = {each.parent.name: (f"evenhand.{each.parent.name}", each) for each in ours}
    for package in os.environ.get(KINDS_VARIABLE, "").split():
        if (name := package.rpartition(".")[2]) in found:
            raise InputError(f'{KINDS_VARIABLE} names a second kind "{name}". Rename its folder.')
        found[name] = package, _assets_of(package)
    return found


def _assets_of(package: str) -> Path:
    try:
        spec = importlib.util.find_spec(package)
    except ImportError:
        spec = None
    for folder in (spec and spec.submodule_search_locations) or ():
        if (assets := Path(folder, "assets")).is_dir():
            return assets
    raise InputError(
        f'{KINDS_VARIABLE} names "{package}", and Python finds no such package with an assets '
        "folder. Install it, or put the folder above it on PYTHONPATH."
    )


def kind_names() -> tuple[str, ...]:
    return tuple(_packages())


def _found(kind: str) -> tuple[str, Path]:
    if kind not in _packages():
        raise InputError(f'There is no kind "{kind}". Choose from {", ".join(kind_names())}.')
    return _packages()[kind]


@cache
def module_of(kind: str, name: str) -> ModuleType:
    """One module of a kind, such as its "options", without the others."""
    module = f"{_found(kind)[0]}.{name}"
    try:
        return importlib.import_module(module)
    except Exception as error:
        if module.startswith("evenhand."):
            raise
        raise InputError(
            f'The kind "{kind}" did not load: {type(error).__name__}: {error}. Mend it, or take it '
            f'out of {KINDS_VARIABLE}. For the place, run: python -c "import {module}"'
        ) from error


def assets_of(kind: str) -> Path:
    return _found(kind)[1]


def sample_of(kind: str) -> Path:
    return assets_of(kind) / "samples" / f"{kind}.jsonl"


def shipped(pattern: str) -> dict[str, Path]:
    """The files among all kinds' assets that match a pattern, by their names."""
    found = (sorted(assets.glob(pattern)) for _, assets in _packages().values())
    return {path.name: path for paths in found for path in paths}
