"""How often each 95% interval covers the truth, in seeded simulations: python benchmarks/coverage/all.py"""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__)
    for family in sorted(set(here.parent.glob("*.py")) - {here}):
        print(f"\n{family.stem}", flush=True)
        subprocess.run([sys.executable, family], check=True)
