"""What the command shows in a terminal: results on stdout, progress and notes on stderr."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from evenhand.options import OPPOSITES

if TYPE_CHECKING:
    from evenhand.evidence import Item, Panel
    from evenhand.files.log import ReadLog

T = TypeVar("T")

_SHOWN_GROUPS, _SHOWN_MEMBERS = 5, 8
_COLOURS = {"bad": "red", "warn": "yellow", "good": "green", "info": "cyan", "plain": ""}
# Contributed text must not move the cursor, retitle the window or reorder the line.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def flag_of(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def as_flag(option: str, value: str | None) -> str:
    """The command's spelling of an option in a hint. It can be pasted into a shell."""
    if option == "kind":
        return f"evenhand {value} score"
    if option in OPPOSITES:
        return f"{flag_of(option)} or {flag_of(OPPOSITES[option])}"
    if value is None:
        return "-o" if option == "output" else flag_of(option)
    # Double quotes work on Windows too, but elsewhere they do not disarm everything.
    quoted = shlex.quote(value)
    if quoted != value and not re.search(r'["$`\\!]', value):
        quoted = f'"{value}"'
    return f"{flag_of(option)} {quoted}"


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    print(printable(message), file=sys.stderr)


def show_log(log: ReadLog) -> None:
    for line in log.lines():
        say(line)


def print_json(value: Any) -> None:
    """One JSON object, with each estimate as a number and its interval."""
    import msgspec

    from evenhand.learning.metrics import to_json

    sys.stdout.buffer.write(msgspec.json.encode(to_json(value)) + b"\n")


def progress(items: Iterable[T], label: str, log: ReadLog) -> Iterator[T]:
    """Pass ``items`` through, with a progress bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    ) as bar:
        task = bar.add_task(label, total=None)
        for count, item in enumerate(items, 1):
            if count % 16 == 1:
                done, total = log.bytes_read, log.bytes_total or None
                bar.update(task, description=f"{label}: {count:,}", completed=done, total=total)
            yield item


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show a spinner during work whose length is not known."""
    from rich.console import Console

    with Console(stderr=True).status(label):
        yield


def show_ranking(items: Sequence[Item]) -> None:
    from rich.text import Text

    table = _table(["#", "Result", "Id", "Item", "Evidence"], expand=True)
    for column, ratio in zip(table.columns, (None, None, None, 2, 3), strict=True):
        column.ratio, column.no_wrap, column.overflow = ratio, ratio is None, "fold"
    table.columns[2].max_width = 24
    for number, item in enumerate(items, 1):
        table.add_row(
            str(number),
            Text(printable(item.badge), _COLOURS[item.tone]),
            *(Text(printable(text)) for text in (_short_id(item.id), item.title, item.gist)),
        )
    _console().print(table)


def _short_id(id_: str) -> str:
    """Long ids often differ only at their ends."""
    return id_ if len(id_) <= 24 else f"{id_[:11]}…{id_[-12:]}"


def show_panels(panels: Iterable[Panel]) -> None:
    """Print the panels that are made of words and numbers. Charts are for the report."""
    from rich.text import Text

    from evenhand.evidence import Grid, Groups, Heading, Quotes, Stats

    console = _console()
    for panel in panels:
        if not isinstance(panel, Stats | Grid | Quotes | Groups | Heading):
            continue
        if panel.title:
            console.print(Text(printable(panel.title), "bold"))
        if isinstance(panel, Stats):
            line = " · ".join(f"{stat.value} {stat.label}" for stat in panel.stats)
            console.print(Text(printable(line)))
        elif isinstance(panel, Grid):
            table = _table(panel.columns)
            for row in panel.rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(table)
        elif isinstance(panel, Quotes):
            for quote in panel.quotes:
                console.print(Text(printable(f"- {quote.heading}"), _COLOURS[quote.tone]))
                for text in quote.texts:
                    console.print(Text(printable(f"    {text}")))
        elif isinstance(panel, Groups):
            table = _table(["Count", "Like", "Ids"])
            for group in panel.groups[:_SHOWN_GROUPS]:
                ids = [member.id for member in group.members[:_SHOWN_MEMBERS]]
                ids += ["…"] * (len(group.members) > _SHOWN_MEMBERS)
                cells = f"{len(group.members):,}", group.name, ", ".join(ids)
                table.add_row(*(Text(printable(cell)) for cell in cells))
            console.print(table)
        if panel.caption:
            console.print(Text(printable(panel.caption), "dim"))
        console.print()


def _console() -> Any:
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else 140, highlight=False)


def _table(columns: Sequence[str], *, expand: bool = False) -> Any:
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    heads = (Column(Text(printable(column)), overflow="fold") for column in columns)
    return Table(*heads, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, expand=expand)
