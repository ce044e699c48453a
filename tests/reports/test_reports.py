"""What each format of report holds."""

import docx
import pandas as pd
import pypdfium2

SCRIPT = "<script>alert(1)</script><img src=http://a.test/x>"


def test_reports_keep_text_as_text(finished, tmp_path):
    (tile,) = (tile for tile in finished.reports.tiles() if tile.message)
    answer = finished.project.messages[tile.message]
    finished.reports.change(tile, title=f"=1+1 {SCRIPT}")
    for suffix in ("html", "pdf", "docx", "xlsx"):
        finished.reports.export(tmp_path / f"r.{suffix}")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<img src=http" not in page
    texts = [
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "r.pdf")),
        " ".join(text.text or "" for text in docx.Document(tmp_path / "r.docx").element.iter("{*}t")),
    ]
    for text in texts:
        places = [text.index(words) for words in ("<script>", "Checked.", "Sources", "Method", "Limits", "Approvals")]
        assert places == sorted(places)
    sheets = pd.read_excel(tmp_path / "r.xlsx", sheet_name=None, engine="calamine")
    assert f"=1+1 {SCRIPT}" in sheets["Report"].to_numpy()
    assert answer.reply.outcome.rows in [sheet.values.tolist() for sheet in sheets.values()]
