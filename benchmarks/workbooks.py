"""Adding a workbook, beside `pandas.read_excel`, as whole processes: python benchmarks/workbooks.py [--quick]"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd
import xlsxwriter
from inputs import write_mixed

ROWS = 200_000
TIMES = 1 if "--quick" in sys.argv else 3


def write_workbook(path: Path, frame: pd.DataFrame, is_worked_on: bool = False, far_cell: str = "") -> Path:
    """One that was worked on has a currency format, a column of formulas, hidden rows and a line of totals."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        money = book.add_format({"num_format": '"$"#,##0.00'})
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(frame.astype(object).where(frame.notna(), None).itertuples(index=False), 1):
            sheet.write_row(number, 0, row)
            if is_worked_on:
                line = number + 1
                sheet.write_number(f"G{line}", row.price, money)
                sheet.write_formula(f"K{line}", f"=F{line}*G{line}", money, row.quantity * row.price)
                if row.region == "Far North":
                    sheet.set_row(number, options={"hidden": True})
        if is_worked_on:
            sheet.write("K1", "amount")
            total = (frame.quantity * frame.price).sum()
            sheet.write_formula(f"K{len(frame) + 2}", f"=SUM(K2:K{len(frame) + 1})", money, total)
        if far_cell:
            sheet.write(far_cell, "x")
    return path


def seconds_of(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - started


def adding(path: Path) -> float:
    projects = [Path(tempfile.mkdtemp(dir=path.parent), "p.stillroom") for _ in range(TIMES)]
    return median(seconds_of("-m", "stillroom", "add", project, path, "--quiet") for project in projects)


def reading(path: Path, engine: str | None) -> float:
    code = f"import sys, pandas; pandas.read_excel(sys.argv[1], engine={engine!r})"
    return median(seconds_of("-c", code, path) for _ in range(TIMES))


def main(folder: Path) -> None:
    frame = pd.read_csv(write_mixed(folder / "rows.csv", ROWS), parse_dates=["day", "shipped"])
    for name, is_worked_on in (("Plain values", False), ("With formats and formulas", True)):
        path = write_workbook(folder / f"{name}.xlsx", frame, is_worked_on)
        ours = adding(path)
        print(f"{name}, {ROWS:,} rows: Stillroom {ours:.2f} s", flush=True)
        for label, engine in (("its default engine", None), ("calamine", "calamine")):
            theirs = reading(path, engine)
            print(f"  pandas with {label}: {theirs:.2f} s, a ratio of {ours / theirs:.2f}", flush=True)
    near = adding(write_workbook(folder / "near.xlsx", frame[:100]))
    far = adding(write_workbook(folder / "far.xlsx", frame[:100], far_cell="XFD1048576"))
    print(f"100 rows take {near:.2f} s, and {far:.2f} s with a stray cell in the sheet's last corner.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
