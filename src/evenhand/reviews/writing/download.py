"""Fetch an instruction model once, and keep it converted to int8 for CTranslate2."""

import hashlib
import logging
import tempfile
from pathlib import Path

from filelock import FileLock

from evenhand.errors import EvenhandError, Hint, ModelError, require

DEFAULT_BASE = "HuggingFaceTB/SmolLM2-360M-Instruct"
TOKENIZER = "tokenizer.json"
FRAME = "frame.txt"
"""The model's chat markup around one request, for which ``SLOT`` stands."""
SLOT = "EVENHAND_REQUEST"

_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]

log = logging.getLogger(__name__)


def folder_of(base: str) -> Path:
    """Where ``base`` is kept once it is ready to run. Asking fetches nothing."""
    home = Path(require("huggingface_hub.constants", extra="write").HF_HOME) / "evenhand"
    original, key = Path(base), base
    if original.is_dir():
        files = sorted(file for file in original.resolve().iterdir() if file.is_file())
        key = repr([(str(file), file.stat().st_mtime_ns) for file in files])
    return home / f"{original.name[:60]}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:12]}"


def converted(base: str) -> Path:
    """The folder that holds ``base``, a Hugging Face name or a folder, ready to run.

    Only the first call for a model uses the network, or loads torch.
    """
    folder = folder_of(base)
    original, home = Path(base), folder.parent
    if folder.is_dir():
        return folder
    for module in ("torch", "transformers"):
        require(module, extra="write")
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "convert.lock"), tempfile.TemporaryDirectory(dir=home) as scratch:
            if not folder.is_dir():
                _convert(base, base if original.is_dir() else _download(base), Path(scratch, "new"))
                Path(scratch, "new").rename(folder)
    except OSError as error:
        raise EvenhandError(
            f"Cannot keep the writer's model in {home}: {error.strerror or error}. "
            "Set HF_HOME to a writable folder with 2 GB free."
        ) from error
    return folder


def _download(name: str) -> str:
    import huggingface_hub

    log.info("Fetching %s from Hugging Face. This happens once.", name)
    try:
        return str(
            huggingface_hub.snapshot_download(name, allow_patterns=_FILES, ignore_patterns=["*/*"])
        )
    except Exception as error:  # the hub's and its HTTP client's errors share no narrower class
        raise ModelError(
            f"The writer's model {name} is not on this machine, and downloading it failed "
            f"({type(error).__name__}). Check the name and the connection, or run "
            f'"hf download {name} --local-dir FOLDER" elsewhere.',
            Hint("Then pass {base}.", {"base": "FOLDER"}),
        ) from error


def _convert(base: str, original: str, folder: Path) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    log.info("Converting %s to int8. This happens once.", base)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(original, trust_remote_code=False)
        TransformersConverter(original).convert(str(folder), quantization="int8")
        frame = f"{tokenizer.bos_token or ''}{SLOT}\n\n"
        if tokenizer.chat_template:
            frame = tokenizer.apply_chat_template(
                [{"role": "user", "content": SLOT}],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,
            )
        tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    except Exception as error:  # a foreign model can fail in any of transformers' many ways
        reason = str(error).partition("\n")[0][:160]
        raise ModelError(
            f"Cannot use {base} as the writer's model: {reason}.",
            Hint(
                "Give {base} a Transformers language model with safetensors weights, "
                f"such as {DEFAULT_BASE}."
            ),
        ) from error
    (folder / FRAME).write_text(frame, encoding="utf-8")
