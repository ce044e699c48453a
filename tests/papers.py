"""Documents for the tests, made on the spot."""

import io
import zipfile

import docx
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

POLICY = """Purchasing policy

Purpose

This policy tells staff at Harbour Mills how to buy goods and services. It was approved by the board in March.

Limits

The limit for a single order is $5,000. Larger orders need the signature of the finance director.

Travel

Staff may book trains without approval. Flights must be booked by the office manager, Ingrid Solheim.
"""
ACCOUNTS = [["Item", "2022", "2021"], ["Revenue", "1,200", "1,000"], ["Net income", "300", "(50)"]]
BALANCE = [["Item", "2022", "2021"], ["Total current assets", "50", "40"], ["Total assets", "200", "100"]]


def pdf(path, *pages, password=None):
    """A page is a list of (x, y, text), or a picture."""
    canvas = Canvas(str(path), encrypt=password)
    for page in pages:
        if isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 400, 595, 300)
        else:
            for x, y, text in page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return path


def lines(*texts, x=60):
    return [(x, 760 - 15 * number, text) for number, text in enumerate(texts)]


def grid(rows):
    return [(60 + 150 * c, 600 - 18 * r, cell) for r, row in enumerate(rows) for c, cell in enumerate(row)]


def scan(text):
    picture = Image.new("RGB", (1190, 600), "white")
    ImageDraw.Draw(picture).text((80, 200), text, "black", ImageFont.load_default(44))
    return picture


def word_file(path):
    """With a table, an accepted insertion and a deletion."""
    document = docx.Document()
    document.add_heading("Terms", 1)
    document.add_paragraph("Payment is due in CHANGE days.")
    for row, cells in zip(document.add_table(3, 3).rows, ACCOUNTS, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    document.save(plain := io.BytesIO())
    change = b"</w:t></w:r><w:del><w:r><w:delText>60</w:delText></w:r></w:del>"
    change += b"<w:ins><w:r><w:t>30</w:t></w:r></w:ins><w:r><w:t>"
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"CHANGE", change))
    return path


def package(path, parts):
    with zipfile.ZipFile(path, "w") as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return path


def contracts(folder):
    """Two that give a notice period, on different pages, and one that gives none."""
    rent = "The rent is paid on the first day of each month."
    pages = {
        "acme": [["Supply agreement", "", "The notice period is 30 days. It must be given in writing."]],
        "bolt": [
            ["Service contract", "", rent],
            ["The notice period is three months. It runs from the day of the letter."],
        ],
        "cove": [["Office lease", "", rent]],
    }
    return [pdf(folder / f"{name}.pdf", *(lines(*page) for page in texts)) for name, texts in pages.items()]
