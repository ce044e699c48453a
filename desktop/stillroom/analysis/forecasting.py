"""Forecasting one series: simple methods, weighed by how they would have done in the past."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter, lfiltic

BACKTESTS = 24
LONGEST = 4000
COVERED = 0.8
SCALES: dict[str, Any] = {"": (np.array, np.array), " in proportion": (np.log, np.exp)}
RATES = (0.03, 0.07, 0.15, 0.3, 0.5, 0.75, 1)


@dataclass
class Forecast:
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    weights: dict[str, float]
    error: float
    naive_error: float
    """Mean absolute errors in the backtests: its own, and that of repeating the last season."""


def _season(values: np.ndarray, period: float, steps: int) -> np.ndarray:
    """Estimate the seasonal pattern for the past and `steps` more, shrunk as far as it could be chance."""
    times = np.arange(len(values) + steps)
    size = round(period)
    if len(values) < 2 * size + 2:
        return np.zeros(len(times))
    level = uniform_filter1d(values, size, mode="nearest")
    if size % 2 == 0:  # A window of even size is off centre by half a step.
        level = (level + np.roll(level, -1)) / 2
    # Only the latest cycles count, as the shape of a year changes as the years go by.
    if size in (4, 12):
        cycles = 5
    elif size < 30:
        cycles = 30
    else:
        cycles = 12
    known = times[size // 2 : len(values) - size // 2 - 1][-size * cycles :]
    if period % 1:  # A year of days or weeks is a few smooth waves.
        waves = np.column_stack([wave(2 * np.pi * n * times / period) for n in (1, 2, 3) for wave in (np.sin, np.cos)])
    else:
        waves = (times[:, None] % size == np.arange(size)).astype(float)
    swings = (values - level)[known]
    shape = waves @ np.linalg.lstsq(waves[known], swings, rcond=None)[0]
    by_chance = waves.shape[1] * np.var(swings - shape[known]) / max(len(known) - waves.shape[1], 1)
    return (shape - shape[known].mean()) * max(1 - by_chance / (np.var(shape[known]) + 1e-300), 0)


def _smoothed(values: np.ndarray) -> float:
    """The level, by exponential smoothing at the rate that foresaw each next value best."""
    levels = [lfilter([rate], [1, rate - 1], values, zi=[(1 - rate) * values[0]])[0] for rate in RATES]
    return float(min(levels, key=lambda level: np.abs(values[1:] - level[:-1]).mean())[-1])


def _own_past(values: np.ndarray, season: int, steps: int) -> np.ndarray:
    """An autoregression: each value from those before it, measured from their average so that the level may wander."""
    lags = max(min(max(season + 1, 4) * (1 if len(values) < 500 else 2), len(values) // 4), 1)
    windows = np.lib.stride_tricks.sliding_window_view(values, lags + 1)
    windows = windows - windows[:, :-1].mean(axis=1, keepdims=True)
    unit = windows.std() or 1
    inputs = np.column_stack([windows[:, :-1] / unit, np.ones(len(windows))])
    *weights, drift = np.linalg.solve(inputs.T @ inputs + 0.1 * np.eye(lags + 1), inputs.T @ windows[:, -1] / unit)
    poles = np.r_[1, -(np.array(weights) + (1 - sum(weights)) / lags)[::-1]]
    path = lfilter([1], poles, np.full(steps, drift * unit), zi=lfiltic([1], poles, values[::-1]))[0]
    return np.nan_to_num(path).clip(values.min() - np.ptp(values), values.max() + np.ptp(values))


def _methods(past: np.ndarray, seasons: tuple[float, ...], steps: int) -> dict[str, np.ndarray]:
    past = past[-LONGEST:]
    ahead = np.arange(1, steps + 1)
    size = round(seasons[0]) if seasons and len(past) >= seasons[0] else 1
    made = {"last season": np.resize(past[-size:], steps), "last value": np.full(steps, past[-1])}
    # Swings that grow with the level are steady in logarithms.
    is_growing = past.min() > 0 and past.max() > 2 * past.min() and past.min() > 0.02 * past.mean()
    scales = list(SCALES.items())
    for scale, (there, back) in scales[:2] if is_growing else scales[:1]:
        values = there(past)
        season = np.zeros(len(past) + steps)
        for period in seasons:
            season += _season(values - season[: len(past)], period, steps)
        values = values - season[: len(past)]
        level = _smoothed(values)
        slope = np.polyfit(np.arange(len(values)), values, 1)[0]
        mean = values.mean()
        memory = np.clip(np.dot(values[1:] - mean, values[:-1] - mean) / (np.var(values) * len(values) + 1e-300), 0, 1)
        lately = values[-3 * max(size, 4) :]
        paths = {
            "level": np.full(steps, level),
            "half the trend": level + slope / 2 * ahead,
            "trend": level + slope * ahead,
            "recent trend": level + np.polyfit(np.arange(len(lately)), lately, 1)[0] * np.cumsum(0.97**ahead),
            "recent average": np.full(steps, values[-max(steps, size) :].mean()),
            "return to the mean": mean + (values[-1] - mean) * memory**ahead,
        }
        made |= {name + scale: back(path + season[len(past) :]) for name, path in paths.items()}
        made["its own past" + scale] = back(_own_past(there(past), size, steps))
    return made


def forecast(values: np.ndarray, seasons: tuple[float, ...], steps: int) -> Forecast:
    now = _methods(values, seasons, steps)
    reach = min(steps, len(values) // 3)
    earliest = max(len(values) // 2, len(values) - reach * BACKTESTS)
    origins = np.unique(np.linspace(min(earliest, len(values) - reach - 1), len(values) - reach, BACKTESTS).astype(int))
    tried = [_methods(values[:origin], seasons, reach) for origin in origins]
    paths = np.array([[each.get(name, each[name.removesuffix(" in proportion")]) for each in tried] for name in now])
    truth = np.array([values[origin : origin + reach] for origin in origins])
    # Errors in the past count as they would at today's level.
    levels = np.array([np.abs(values[:origin][-3 * reach :]).mean() for origin in (*origins, len(values))]) + 1e-300
    scale = (levels[-1] / levels[:-1, None]).clip(0.2, 5) if values.min() > 0 else 1
    errors = (np.abs(paths - truth) * scale).mean(axis=(1, 2)) + 1e-12 * levels[-1]
    weights = (errors.min() / errors) ** 8
    weights /= weights.sum()
    missed = np.abs(np.tensordot(weights, paths, 1) - truth) * scale
    middle = weights @ np.array(list(now.values()))
    ahead = np.arange(1, steps + 1)
    growth = np.polyfit(np.log(ahead[:reach]), np.log(missed.mean(axis=0) + 1e-300), 1)[0] if reach > 2 else 0.5
    widths = ahead ** np.clip(growth, 0, 1)
    # The weights were chosen on the same backtests, so the fewer those are, the more they flatter.
    spread = np.quantile(missed / widths[:reach], COVERED) * widths * (1 + reach / (len(values) - origins[0]))
    middle, low, high = (
        np.maximum(each, 0 if values.min() >= 0 else -np.inf) for each in (middle, middle - spread, middle + spread)
    )
    return Forecast(middle, low, high, dict(zip(now, weights, strict=True)), float(missed.mean()), float(errors[0]))
