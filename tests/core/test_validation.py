"""msgspec's errors, as people read them."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec
import pytest
from msgspec import Meta

from evenhand.files.json import plainly


class Order(msgspec.Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=5, pattern=r"\S")]
    pairs: tuple[tuple[str, Literal["good"]], ...] = ()
    share: Annotated[float, Meta(ge=0)] | None = None
    code: Annotated[str, Meta(pattern="^a")] = "a"
    due: datetime | None = None


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ('{"name": " "}', '"name" cannot be blank'),
        ('{"name": "Augusta"}', '"name" must hold at most 5 characters'),
        ('{"code": "b"}', '"code" is not written in a form that is allowed'),
        ('{"pairs": [["tea"]]}', '"pairs[0]" must hold exactly 2 values'),
        ('{"pairs": [["tea", "fair"]]}', '"pairs[0][1]" cannot be "fair"'),
        ('{"share": -1}', '"share" must be at least 0'),
        ('{"share": 1e999}', '"share" is too large a number'),
        ('{"share": "half"}', '"share" must be a number or null, not text'),
        ('{"due": "soon"}', '"due" must be a time such as 2026-03-01T09:30:00Z'),
        ('{"nmae": ""}', 'it has the unknown field "nmae"'),
        ("{}", 'it lacks "name"'),
        ("[]", "it must be an object, not a list"),
        ("{", "it stops before the end of its JSON"),
    ],
)
def test_an_error_names_the_field_and_what_it_must_be(sent, said):
    with pytest.raises(msgspec.DecodeError) as raised:
        msgspec.json.decode(sent, type=Order)
    assert plainly(raised.value) == said
