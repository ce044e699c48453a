"""Durations and times of day as text. Both are worked with in seconds, a time of day counting from midnight."""

from itertools import chain, count

MINUTE, HOUR, DAY = 60, 3600, 86_400
SECONDS_IN = {"second": 1, "minute": MINUTE, "hour": HOUR, "day": DAY}
STEPS = (1, 2, 5, 10, 15, 30)


def round_step(least: float) -> float:
    """The shortest round length of time that is at least so many seconds."""
    hours = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
    steps = chain((0.01, 0.1, 0.5), STEPS, (MINUTE * n for n in STEPS), (HOUR * n for n in chain((1, 2, 3, 6), hours)))
    return next(step for step in steps if step >= least)


def duration_text(seconds: float, decimals: int = 6) -> str:
    """Such as 104:30:00. The hours run on past a day."""
    whole, fraction = divmod(round(abs(seconds) * 10**decimals), 10**decimals)
    sign = "-" if seconds < 0 and (whole or fraction) else ""
    rest = f".{fraction:0{decimals}}".rstrip("0") if fraction else ""
    return f"{sign}{whole // HOUR}:{whole % HOUR // MINUTE:02}:{whole % MINUTE:02}{rest}"


def time_text(seconds: float) -> str:
    """Such as 09:05, with the seconds if it has any."""
    return duration_text(seconds, 0).zfill(len("00:00:00")).removesuffix(":00")
