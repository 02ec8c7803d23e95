"""What an arena tells Prometheus."""

from collections.abc import Callable, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from dicecup_server.records.results import FORFEITS, MatchRecord


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._moves = Counter("dicecup_moves", "Moves in finished pairs, forced ones included.", registry=registry)
        self._matches = Counter("dicecup_matches", "Finished matches.", registry=registry)
        self._forfeits = Counter("dicecup_forfeits", "Forfeited matches.", ["ending"], registry=registry)
        for ending in FORFEITS:
            self._forfeits.labels(ending)
        self.loop_lag = Histogram(
            "dicecup_loop_lag_seconds",
            "How late the event loop ran a timer, sampled while pairs are being played.",
            buckets=(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2),
            registry=registry,
        )

    def watch(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"dicecup_{name}", meaning, registry=self._registry).set_function(read)

    def count(self, pair: Sequence[MatchRecord]) -> None:
        for match in pair:
            self._matches.inc()
            self._moves.inc(len(match.moves))
            if match.ending in FORFEITS:
                self._forfeits.labels(match.ending).inc()

    def render(self) -> bytes:
        return generate_latest(self._registry)
