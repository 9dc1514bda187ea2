"""Read listings."""

from evenhand.files.inputs import unpack_all
from evenhand.files.json import read_records
from evenhand.formats import is_output, refuse

from ..records import Listing
from .formats import claim


def read_listings(inputs, log):
    for file in unpack_all(inputs, log):
        if claim(file) and not is_output(file):
            yield from read_records(file, Listing, log)
        else:
            refuse(file, "listings", log)
