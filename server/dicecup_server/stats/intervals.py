"""The 95% interval of a bot's mean points, from samples that may each hold several dependent matches."""

import math
from dataclasses import dataclass


@dataclass
class Samples:
    """Sums over independent samples: pairs, or whole rounds where a round's pairs share their dice."""

    count: int = 0
    matches: int = 0
    points: int = 0
    matches_squared: int = 0
    points_squared: int = 0
    products: int = 0  # of a sample's matches and its points

    @classmethod
    def of_pairs(cls, pairs: int, points: int, points_squared: int) -> "Samples":
        return cls(pairs, 2 * pairs, points, 4 * pairs, points_squared, 2 * points)

    def add(self, other: "Samples") -> None:
        self.count += other.count
        self.matches += other.matches
        self.points += other.points
        self.matches_squared += other.matches_squared
        self.points_squared += other.points_squared
        self.products += other.products

    @property
    def mean(self) -> float | None:
        return self.points / self.matches if self.matches else None

    @property
    def error(self) -> float | None:
        """Half the width of Student's interval, with the cluster-robust variance of a ratio."""
        if self.count < 2:
            return None
        from scipy.special import stdtrit  # slow to import, and most commands never get here

        mean = self.points / self.matches
        residuals = self.points_squared - 2 * mean * self.products + mean * mean * self.matches_squared
        variance = max(residuals, 0.0) * self.count / (self.count - 1) / self.matches**2
        return float(stdtrit(self.count - 1, 0.975)) * math.sqrt(variance)
