"""A chart that is pointed at."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from driving import until
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.ui.chart import ChartPicture
from stillroom.ui.theme import theme
from stillroom.ui.widgets import Dialog

ROWS = [["<b>North", 1200.5], ["South", 300], ["West", -450]]
CHART = Chart(mark="bar", title="Profit", x="Shop", y="Sum", rows=ROWS, formats={"y": Format(style="money", unit="$")})


async def shown(window):
    picture = ChartPicture()
    holder = Dialog(window, "A chart", 500, 300)
    holder.lay_out(picture, buttons=[])
    holder.show()
    picture.show_chart(CHART)
    await until(lambda: picture.is_drawn)
    return picture


def test_a_bar_is_read_picked_and_opened_by_mouse_and_keyboard(in_window):
    async def scenario(window):
        picture = await shown(window)
        picked, opened = [], []
        picture.picked.connect(picked.append)
        picture.opened.connect(opened.append)
        QTest.mouseMove(picture.window().windowHandle(), picture.pos() + picture.place_of(ROWS[0]))
        await until(lambda: "&lt;b&gt;North<br>Sum: $1,200" in QToolTip.text(), 5)
        QTest.mouseClick(picture, Qt.MouseButton.LeftButton, pos=picture.place_of(ROWS[1]))
        QTest.mouseDClick(picture, Qt.MouseButton.LeftButton, pos=picture.place_of(ROWS[0]))
        for key in (Qt.Key.Key_End, Qt.Key.Key_Space, Qt.Key.Key_Up, Qt.Key.Key_Return):
            QTest.keyClick(picture, key)
        assert (picked, opened) == ([ROWS[1], ROWS[2]], [ROWS[0], ROWS[1]])
        assert (picture.accessibleName(), picture.accessibleDescription()) == (
            "Chart: Profit",
            "Shop: South\nSum: $300",
        )

    in_window(scenario)


def test_it_follows_the_last_chart_the_mark_the_size_and_the_theme(in_window):
    async def scenario(window):
        picture = await shown(window)
        picture.mark(ROWS[1])
        for times in (2, 3):
            picture.show_chart(CHART.changed(rows=[[name, times * value] for name, value in ROWS]))
        picture.window().resize(700, 400)
        window.switch_theme()
        await until(lambda: picture.is_drawn)
        image = picture.grab().toImage()
        south = picture.scene.spots[1].area
        assert "$900" in [text.text for text in picture.scene.texts] and south.right > 500
        bars = [
            shape for shape in picture.scene.shapes if shape.ink in (theme.colours["accent"], theme.colours["loss"])
        ]
        assert [bar.opacity < 1 for bar in bars] == [True, False, True]
        assert image.pixelColor(int(bars[1].points[0][0]) + 5, int(south.middle[1])) == theme.colour("accent")

    in_window(scenario)
