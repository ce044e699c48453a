"""The mathematics of several measurements of each row, in one group or more."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.linalg import helmert

from stillroom.statistics.comparing.results import Effect, Test, f_test
from stillroom.statistics.design import Estimates
from stillroom.statistics.effects import eta_squared_interval


@dataclass(frozen=True)
class Source:
    """An effect with its error."""

    name: str
    squares: float
    df: int
    error_squares: float
    error_df: int
    rows: int
    """The independent values behind it."""

    @property
    def f(self) -> float:
        return self.squares / self.df / (self.error_squares / self.error_df)

    def test(self, name: str, epsilon: float = 1) -> Test:
        return f_test(name, self.f, self.df * epsilon, self.error_df * epsilon)

    def effect(self, epsilon: float = 1) -> Effect:
        interval = eta_squared_interval(self.f, self.df * epsilon, self.error_df * epsilon, self.rows * epsilon)
        return Effect("Partial eta squared", self.squares / (self.squares + self.error_squares), interval)


class Measurements:
    """Its sums of squares are type III: the groups count equally."""

    def __init__(self, parts: list[np.ndarray]) -> None:
        """A matrix for each group, with a column for each measurement."""
        self.counts = np.array([len(part) for part in parts])
        self.means = np.array([part.mean(axis=0) for part in parts])
        self.rows = int(self.counts.sum())
        self.columns = self.means.shape[1]
        self.error_df = self.rows - len(parts)
        residuals = np.vstack([part - mean for part, mean in zip(parts, self.means, strict=True)])
        self._scatter = residuals.T @ residuals
        self.changes = residuals - residuals.mean(axis=1, keepdims=True)
        """What is left after each group's means and each row's own level."""
        self._contrasts = helmert(self.columns)
        self._change_scatter = self._contrasts @ (self.changes.T @ self.changes) @ self._contrasts.T
        self._mean_variance = (1 / self.counts).sum() / len(parts) ** 2

    def _between(self, means: np.ndarray) -> float:
        return float(self.counts @ ((means - self.counts @ means / self.rows) ** 2).sum(axis=1))

    def within(self, name: str, by: str) -> list[Source]:
        df, others = self.columns - 1, len(self.counts) - 1
        changes = self.means @ self._contrasts.T
        error = (float(np.trace(self._change_scatter)), self.error_df * df, self.rows * df)
        sources = [Source(name, float((changes.mean(axis=0) ** 2).sum() / self._mean_variance), df, *error)]
        if others:
            sources.append(Source(f"{name} × {by}", self._between(changes), df * others, *error))
        return sources

    def between(self, by: str) -> Source:
        squares = self.columns * self._between(self.means.mean(axis=1, keepdims=True))
        return Source(by, squares, len(self.counts) - 1, self._scatter.sum() / self.columns, self.error_df, self.rows)

    def measurement_means(self) -> Estimates:
        return Estimates(self.means.mean(axis=0), self._scatter / self.error_df * self._mean_variance)

    def group_means(self) -> Estimates:
        return Estimates(self.means.mean(axis=1), np.diag(self._scatter.mean() / self.error_df / self.counts))

    @property
    def greenhouse_geisser(self) -> float:
        scatter = self._change_scatter
        return float(np.trace(scatter) ** 2 / (scatter**2).sum() / len(scatter))

    @property
    def huynh_feldt(self) -> float:
        """With Lecoutre's correction for several groups."""
        df = self.columns - 1
        effective = df * self.greenhouse_geisser
        if self.error_df - effective < 1e-9:
            return self.greenhouse_geisser
        return min(((self.error_df + 1) * effective - 2) / (df * (self.error_df - effective)), 1)

    def mauchly(self) -> tuple[float, Test] | None:
        """W and its test. None for two measurements, too few rows, or a measurement that follows from the others."""
        size, n = self.columns - 1, self.error_df
        spreads = np.linalg.eigvalsh(self._change_scatter)
        if size < 2 or n < size or spreads[0] < 1e-12 * spreads[-1]:
            return None
        log_w = min(np.log(spreads / spreads.mean()).sum(), 0)
        scale = n - (2 * size**2 + size + 2) / (6 * size)
        chi_square, df = -scale * log_w, size * (size + 1) / 2 - 1
        # The second term of Box's series, as R has it.
        second = (size + 2) * (size - 1) * (size - 2) * (2 * size**3 + 6 * size**2 + 3 * self.columns + 2)
        second /= 288 * (size * scale) ** 2
        p, further_p = stats.chi2.sf(chi_square, [df, df + 4])
        return np.exp(log_w), Test("Mauchly’s test", chi_square, min(p + second * (further_p - p), 1), df)
