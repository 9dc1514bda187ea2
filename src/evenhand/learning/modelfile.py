"""A saved model: one zip file of its card, JSON, arrays and an encoder. Nothing in it can run."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from evenhand import __version__, registry
from evenhand.errors import EvenhandError, ModelError
from evenhand.evidence import Grid, Heading, Panel, Quote, Quotes
from evenhand.files import limits
from evenhand.files.atomic import atomic
from evenhand.text.encoder import Encoder

FORMAT_VERSION = 1
SUFFIX = ".evenhand"
_MANIFEST = "model.json"
_ENCODER = "encoder.onnx"


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """What a model is, what it learnt from and how well it did."""

    name: str
    kind: str
    method: str = "default"
    description: str = ""
    data: Sequence[str] = ()
    """Each training source, with its size, its credit, who labelled it and its terms."""
    figures: Mapping[str, Any] = {}
    thresholds: Mapping[str, float] = {}
    limits: Sequence[str] = ()
    """What the model cannot be trusted with, and any warning from its training."""
    details: Mapping[str, Any] = {}
    """Other facts that programs read, such as the groups of authors seen in training."""
    evenhand_version: str = __version__


def card_panels(card: Card) -> list[Panel]:
    panels: list[Panel] = [
        Heading(title=f"{card.name} ({card.kind}, {card.method} method)", caption=card.description)
    ]
    for title, lines in (("Trained on", card.data), ("Limits", card.limits)):
        if lines:
            panels.append(Quotes([Quote(line) for line in lines], title=title))
    for title, values in (("Figures", card.figures), ("Thresholds", card.thresholds)):
        if values:
            panels.append(Grid(["Name", "Value"], list(_flat(values, "")), title=title))
    return panels


def _flat(values: Mapping[str, Any], prefix: str) -> Iterator[list[str]]:
    for name, value in values.items():
        label = f"{prefix}{name.replace('_', ' ')}"
        if isinstance(value, Mapping):
            yield from _flat(value, f"{label}: ")
        elif not name.endswith("_interval"):
            interval = values.get(f"{name}_interval")
            reach = f" ({' to '.join(map(_number, interval))})" if interval else ""
            yield [label, _number(value) + reach]


def _number(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, float) else "none" if value is None else str(value)


class _Manifest(msgspec.Struct, kw_only=True):
    format_version: int
    feature_version: int
    card: Card
    settings: dict[str, Any]
    shared_encoder: tuple[str, str] | None = None
    """The name and SHA-256 of the package's encoder. Only shipped models lean on one."""


@dataclass(frozen=True, kw_only=True)
class ModelFile:
    card: Card
    feature_version: int
    """The version of the code that turns a record into this model's input."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Anything that JSON can hold."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    encoder: Encoder | None = None

    def write(self, path: str | os.PathLike[str], *, shared_encoder: str | None = None) -> None:
        """``shared_encoder`` names the package's encoder instead of copying it into the file."""
        with atomic(path) as file:
            self.dump(file, shared_encoder=shared_encoder)

    def dump(self, file: IO[bytes], *, shared_encoder: str | None = None) -> None:
        manifest = _Manifest(
            format_version=FORMAT_VERSION,
            feature_version=self.feature_version,
            card=self.card,
            settings=dict(self.settings),
        )
        parts = {}
        if self.encoder and shared_encoder:
            manifest.shared_encoder = shared_encoder, self.encoder.digest
        elif self.encoder:
            parts[_ENCODER] = self.encoder.data
        parts[_MANIFEST] = _json(manifest)
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            parts[f"{name}.npy"] = buffer.getvalue()
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in parts.items():
                # The encoder hardly shrinks, and unpacking it would slow every start.
                method = zipfile.ZIP_STORED if name == _ENCODER else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), data, method)

    def scores_like(self, other: ModelFile) -> bool:
        """Whether the two differ in no more than what their cards say of them."""

        def workings(file: ModelFile) -> tuple[Any, ...]:
            arrays = {name: array.tobytes() for name, array in file.arrays.items()}
            plain = _json([file.card.method, file.card.thresholds, file.settings])
            return msgspec.json.decode(plain), arrays, file.encoder and file.encoder.digest

        return workings(self) == workings(other)

    @classmethod
    def read(cls, model: str | os.PathLike[str]) -> ModelFile:
        """``model`` is a file, or the name of a model that ships in the package."""
        path = locate(model)
        try:
            with zipfile.ZipFile(path) as archive:
                return cls._from(archive, model)
        except EvenhandError:
            raise
        except Exception as error:  # zipfile, zlib, msgspec and numpy share no narrower base class
            raise damaged(model) from error

    @classmethod
    def _from(cls, archive: zipfile.ZipFile, model: object) -> ModelFile:
        if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
            raise ModelError(f"{model} unpacks to over {limits.MODEL_BYTES >> 20:,} MB: no model.")
        raw = msgspec.json.decode(archive.read(_MANIFEST))
        if raw["format_version"] > FORMAT_VERSION:
            raise too_new(model)
        manifest = msgspec.convert(raw, _Manifest)
        encoder = Encoder(archive.read(_ENCODER)) if _ENCODER in archive.namelist() else None
        if manifest.shared_encoder:
            name, digest = manifest.shared_encoder
            encoder = Encoder.shipped(Path(name).name)
            if encoder.digest != digest:
                raise ModelError(
                    f"{model} was fitted on another release's encoder. Use the shipped model by "
                    f'its name, "{manifest.card.name}", or reinstall Evenhand.'
                )
        return cls(
            card=manifest.card,
            feature_version=manifest.feature_version,
            settings=manifest.settings,
            arrays={
                name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            },
            encoder=encoder,
        )


def _json(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda number: number.tolist())


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The reverse of ``prefixed``."""
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}


def shipped_models() -> list[str]:
    return sorted(path.stem for path in registry.shipped(f"*{SUFFIX}").values())


def locate(model: str | os.PathLike[str]) -> Path:
    """A bare name means the shipped model, even beside a file so named: write ./name for that."""
    if isinstance(model, str) and model in shipped_models():
        return registry.shipped(f"*{SUFFIX}")[f"{model}{SUFFIX}"]
    if not os.path.isfile(model):
        raise ModelError(
            f"There is no model file {model}. The shipped models are: "
            f"{', '.join(shipped_models())}."
        )
    return Path(model)


def damaged(model: object) -> ModelError:
    return ModelError(f"{model} is damaged, or is not an Evenhand model. Copy or train it again.")


def too_new(model: object) -> ModelError:
    return ModelError(
        f"{model} was saved by a newer Evenhand than this one ({__version__}). Upgrade to use it."
    )
