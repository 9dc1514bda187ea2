"""What ``audit --model`` can name. Only the command may run a user's file or call a server."""

import re
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenhand.audit.models import Function, as_model, blamed
from evenhand.errors import InputError
from evenhand.files.remote import is_url
from evenhand.kind import Kind, kind_named
from evenhand.personas import AuditedModel

_FUNCTION = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")


def models_named(kind: str, given: Sequence[str]) -> dict[str, Any]:
    """By name. Models that share one go by what the user typed."""
    of = kind_named(kind)
    models = {text: as_model(of, _meant(of, text)) for text in dict.fromkeys(given)}
    names = [model.name for model in models.values()]
    return {m.name if names.count(m.name) == 1 else text: m for text, m in models.items()}


def _meant(kind: Kind[Any, Any], text: str) -> Any:
    if is_url(text):
        if (server := kind.audit_plan.server) is None:
            raise InputError(
                f"An audit of {kind.name} calls no server. Give --model a saved model, a shipped "
                "name or FILE.py:NAME."
            )
        return server(text)
    if not (found := _FUNCTION.fullmatch(text)):
        if text.endswith(".py"):
            raise InputError(f"Name the function too, as in --model {text}:score")
        return text
    file, name = Path(found["file"]), found["name"]
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path in --model.")
    # As when Python runs it, so that it can import the files beside it.
    sys.path.insert(0, str(file.resolve().parent))
    with blamed(str(file)):
        defined = runpy.run_path(str(file))
    if not isinstance(model := defined.get(name), AuditedModel) and not callable(model):
        raise InputError(f'{file} defines no function "{name}". Check its spelling.')
    return model if isinstance(model, AuditedModel) else Function(model, name=name)
