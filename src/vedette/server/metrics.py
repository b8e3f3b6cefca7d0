"""Prometheus metrics. Every label comes from a fixed set, never from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Metrics:
    """The figures of one server."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "vedette_requests", "Requests answered.", ["route", "code"], registry=registry
        )
        self.seconds = Histogram(
            "vedette_request_seconds",
            "From a request's arrival to its report.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.reports = Counter(
            "vedette_reports", "Reports given.", ["detector", "status", "level"], registry=registry
        )
        self.failures = Counter(
            "vedette_worker_failures", "Inputs that cost a worker.", ["cause"], registry=registry
        )
        self.in_flight = Gauge(
            "vedette_requests_in_flight", "Arriving, waiting or read.", ["verb"], registry=registry
        )
        self.workers = Gauge(
            "vedette_workers_ready", "Workers with their models.", ["verb"], registry=registry
        )
