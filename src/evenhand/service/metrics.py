"""What Prometheus can read at /metrics. No label holds contributed text or a client's address."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "evenhand_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "evenhand_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        self.scores = Counter(
            "evenhand_scores", "Records scored on request.", ["kind"], registry=registry
        )
        self.items = Gauge(
            "evenhand_items", "Stored items.", ["source", "status"], registry=registry
        )
        self.behind = Gauge(
            "evenhand_site_behind_seconds",
            "Time since a followed site was last read to its end.",
            ["source"],
            registry=registry,
        )
