"""Every benchmark, one after another: python benchmarks/all.py. Those that need a peer or a file run if it is given."""

import argparse
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orange", help="a Python that has Orange3")
    parser.add_argument("--pdf", help="a report to index beside sentence-transformers")
    parser.add_argument("--gguf", help="a language model, for the memory of everything together")
    parser.add_argument("--llama-bench", help="that program, to compare the language model with")
    parser.add_argument("--minutes", help="of mixed use, to look for leaks")
    given = parser.parse_args()
    runs = [
        ["starting", *filter(None, [given.orange])],
        ["window"],
        ["exploring"],
        ["reporting"],
        ["commands"],
        ["importing"],
        ["workbooks"],
        ["questions"],
        ["wide"],
        ["queries"],
        ["statistical"],
        ["analysing_window"],
        ["coverage/all"],
        ["modelling"],
        ["documents", given.pdf, "200"],
        ["documents", given.pdf, "answers"],
        ["memory", given.gguf],
        ["language", given.gguf, given.llama_bench],
        ["lines", given.gguf],
        ["surviving"],
        ["enduring", given.minutes],
    ]
    for name, *arguments in filter(all, runs):
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)
