"""Write an audit to a file, in the format that its ending names."""

import os

import msgspec

from evenhand.audit import Audit
from evenhand.files.atomic import atomic
from evenhand.files.writers import write_csv, write_parquet
from evenhand.reports.outputs import check_ending
from evenhand.reports.page import write_page

ENDINGS = (".html", ".json", ".jsonl", ".csv", ".parquet")


def write_audit(path: str | os.PathLike[str], audit: Audit, *, source: str = "") -> None:
    """``.html`` is the report and ``.json`` its figures. The others hold every single score."""
    ending = check_ending(path, ENDINGS)
    with atomic(path) as file:
        if ending == ".html":
            names = ", ".join(model.name for model in audit.models)
            subtitle = f"Model{'s' * (len(audit.models) > 1)}: {names}"
            subtitle += f" · Input: {source}" if source else ""
            write_page(file, title="Bias audit", subtitle=subtitle, panels=audit.panels())
        elif ending in (".json", ".jsonl"):
            lines = [audit.to_json()] if ending == ".json" else audit.rows()
            file.writelines(msgspec.json.encode(line) + b"\n" for line in lines)
        else:
            (write_csv if ending == ".csv" else write_parquet)(file, audit.rows())
