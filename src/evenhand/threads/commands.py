"""``evenhand threads rules``."""

from evenhand.threads.model.rules import DEFAULT_RULES
from evenhand.threads.options import ShowRules


def rules(_: ShowRules) -> None:
    print(DEFAULT_RULES.read_text("utf-8"), end="")
