"""Files that come with a request, kept until their job ends."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import Form
from starlette.datastructures import UploadFile

from evenhand.files.inputs import InputFile, input_files
from evenhand.service.service import Service

Text = Annotated[str | None, Form()]
Flag = Annotated[bool | None, Form()]
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


@contextmanager
def upload_folder(service: Service) -> Iterator[Path]:
    """Pass it to ``Jobs.start`` as ``uploads``. It is removed here only if that never happens."""
    service.jobs.check_room()
    folder = Path(tempfile.mkdtemp(dir=service.uploads)).resolve()
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


def saved(files: Sequence[UploadFile], folder: Path) -> list[InputFile]:
    """Readers and messages go by each file's own name, less what could leave the folder."""
    paths: list[Path] = []
    for file in files:
        name = re.split(r"[/\\]", file.filename or "")[-1]
        name = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "upload"
        path = folder / (f"_{name}" if _WINDOWS_DEVICE.match(name) else name)
        while path.exists():
            path = path.with_name(f"{len(paths)}-{path.name}")
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
        paths.append(path)
    return [replace(each, name=each.label) for each in input_files(paths)]
