"""Listings, as the rest of Evenhand asks about them."""

import dataclasses

from msgspec.structs import replace

from evenhand.files.json import to_record
from evenhand.files.labels import parse_bool, read_labels
from evenhand.formats import some
from evenhand.identity import identify
from evenhand.kind import Kind

from . import display
from .evaluation import evaluate
from .readers.inputs import read_listings
from .records import Listing, ListingScore, ListingVerdict
from .retraining import ListingRetraining
from .scorer import ListingScorer


class Listings(Kind):
    name = "listings"
    title = "Listings to check"
    record_type = Listing
    score_type = ListingScore
    scorer_type = ListingScorer
    verdict_type = ListingVerdict
    retraining = ListingRetraining()

    evaluate = staticmethod(evaluate)
    item = staticmethod(display.item)
    rows = staticmethod(display.rows)
    summary = staticmethod(display.ListingSummary)

    def read(self, inputs, options, log):
        return some(_wanted(read_listings(inputs, log), options, log), self.name, log)

    def read_labelled(self, inputs, options, log):
        path = options.labels
        labels = read_labels(path, "scam", parse=parse_bool, log=log) if path else {}
        for listing in self.read(inputs, options, log):
            yield replace(listing, scam=labels.get(listing.id, listing.scam))

    def from_json(self, value, row, options, log):
        return list(_wanted([to_record(value, Listing, default_id=str(row))], options, log))

    def tuned(self, scorer, options):
        return dataclasses.replace(scorer, flag_from=options.flag_from)

    def train(self, listings, options, name, log):
        return ListingScorer.train(listings, name=name)

    def identity(self, listing):
        return identify(listing.offer, listing.created, text=listing.offer, moment=listing.created)

    def content(self, listing):
        return listing.offer

    def active(self, listing):
        return listing.created


def _wanted(listings, options, log):
    for listing in listings:
        if listing.sold and options.skip_sold:
            log.leave_out("sold listing(s)")
        else:
            yield listing


KIND = Listings()
