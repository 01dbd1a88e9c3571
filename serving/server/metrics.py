"""What `GET /metrics` tells Prometheus. No label's value comes from a request."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from .batcher import Outputs
from .model import Model

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, version_in_service: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("textmill_version", "The version in service.", registry=registry).set_function(
            version_in_service
        )

        def counter(name: str, meaning: str, *labels: str) -> Callable[..., Counter]:
            return cache(Counter(name, meaning, labels, registry=registry).labels)

        self._requests = counter("textmill_requests", "Requests that ended.", "route", "status")
        self._texts = counter("textmill_texts", "Texts scored.", "version", "signature")
        self._answers = counter("textmill_answers", "Predictions, by class.", "version", "label")
        self._sure = counter("textmill_sure_answers", "Predictions that were sure.", "version")
        latency = Histogram(
            "textmill_request_seconds",
            "Time from a request's headers to its answer.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._latency = cache(latency.labels)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._latency(route).observe(seconds)

    def count_answers(self, model: Model, signature: str, texts: int, outputs: Outputs) -> None:
        version, answer_format = model.version, model.answer_format
        self._texts(version, signature).inc(texts)
        for label in answer_format.classes_in(outputs.get(answer_format.key, ())):
            self._answers(version, label).inc()
        if "sure" in outputs:
            self._sure(version).inc(sum(outputs["sure"]))
