import numpy as np
import pandas as pd
import pytest

from driving import command, dialog, drop, press, table_shown, texts, until
from stillroom.analysis.forecasting import forecast
from stillroom.ui.analysis.studies import ForecastDialog


@pytest.fixture
def orders():
    """North takes 10 each day and South 1, until the middle of a month."""
    days = pd.date_range("2021-01-01", "2024-02-10")
    return pd.concat(
        pd.DataFrame({"day": days, "zone": zone, "amount": amount}) for zone, amount in (("North", 10), ("South", 1))
    )


def test_a_trend_and_a_season_are_carried_on():
    times = np.arange(132)
    truth = 100 + 2 * times + 30 * np.sin(2 * np.pi * times / 12)
    made = forecast(truth[:120] + np.random.default_rng(0).normal(0, 2, 120), (12,), 12)
    assert made.values == pytest.approx(truth[120:], abs=6) and made.error < made.naive_error / 3


@pytest.mark.parametrize("walks", [False, True])
def test_the_interval_holds_about_eight_in_ten(walks):
    random, inside = np.random.default_rng(0), []
    for _ in range(40):
        values = random.normal(0, 1, 126).cumsum() if walks else random.normal(0, 1, 126)
        made = forecast(values[:120], (12,), 6)
        inside += list((made.low <= values[120:]) & (values[120:] <= made.high))
    assert 0.7 < np.mean(inside) < 0.9


async def test_from_the_chat_an_incomplete_month_is_left_out(workspace, write, orders):
    workspace.add([write(orders)])
    chat = workspace.chats.open().id
    reply = await workspace.chats.send(chat, "Forecast amount by zone for the next three months")
    assert "The last month is incomplete" in reply.reading
    assert [row[:2] for row in reply.outcome.rows[:3]] == [["North", f"2024-0{month}-01"] for month in (2, 3, 4)]
    assert [row[2] for row in reply.outcome.rows] == pytest.approx([280, 310, 300, 28, 31, 30], rel=0.02)
    for request, cause in (("Forecast amount for North", "no condition"), ("Forecast the weather", "which column")):
        assert cause in (await workspace.chats.send(chat, request)).text


def test_from_the_menu(in_window, write, orders):
    async def scenario(window):
        drop(window, write(orders))
        await table_shown(window)
        command(window, "Forecast…")
        press(await dialog(window, ForecastDialog), "Start")
        await until(lambda: "For the day from 2024-02-11, “amount” should be about 11," in texts(window.panes.chat))

    in_window(scenario)
