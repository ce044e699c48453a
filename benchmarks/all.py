"""Every benchmark that needs no file of yours, one after another: python benchmarks/all.py"""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    for name in ("starting", "window", "importing", "questions", "modelling", "surviving"):
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
