"""What each quantisation costs: python benchmarks/quantising.py FOLDER Q4_0 Q4_K

FOLDER holds a model's files from the hub. The converted files are left there, and used again.
Quality is the likeness to Q8_0 of the model's guesses at each next token, in pages of this manual.
"""

import asyncio
import sys
from contextlib import closing
from pathlib import Path

import llama_cpp
import numpy as np
from language import speeds
from scipy.special import log_softmax

from stillroom.core.paths import bundled
from stillroom.core.progress import Progress
from stillroom.core.settings import Settings
from stillroom.inference.convert import convert_to_gguf
from stillroom.inference.cores import most_threads
from stillroom.inference.local import LocalModel

REFERENCE = "Q8_0"
PAGES = ("notation.md", "chat.md", "preparing.md")
PAGE_TOKENS = 384


def converted(folder: Path, kind: str) -> Path:
    path = folder / f"{kind}.gguf"
    return path if path.exists() else convert_to_gguf(folder, kind, kind, Progress()).replace(path)


def guesses(path: Path) -> tuple[np.ndarray, float]:
    """The logarithm of every token's chance at each place, and the perplexity."""
    model = llama_cpp.Llama(
        str(path), n_ctx=PAGE_TOKENS, logits_all=True, flash_attn=True, n_threads_batch=most_threads(), verbose=False
    )
    chances = []
    surprises = []
    for page in PAGES:
        tokens = model.tokenize(bundled("docs", page).read_bytes())[:PAGE_TOKENS]
        model.reset()
        model.eval(tokens)
        chances.append(log_softmax(model.scores[: len(tokens) - 1], axis=1))
        surprises.extend(-chances[-1][np.arange(len(tokens) - 1), tokens[1:]])
    return np.concatenate(chances), float(np.exp(np.mean(surprises)))


def main(folder: str, *kinds: str) -> None:
    reference = None
    for kind in (REFERENCE, *kinds):
        path = converted(Path(folder), kind)
        chances, perplexity = guesses(path)
        reference = chances if reference is None else reference
        divergence = (np.exp(reference) * (reference - chances)).sum(axis=1).mean()
        same = (reference.argmax(axis=1) == chances.argmax(axis=1)).mean()
        with closing(LocalModel(path, Settings())) as model:
            reads, writes = asyncio.run(speeds(model, rounds=2))
        print(
            f"{kind}: {path.stat().st_size / 1e9:.2f} GB, reads {reads:.0f} and writes {writes:.1f} tokens a second, "
            f"perplexity {perplexity:.2f}, divergence {divergence:.3f}, same best token {same:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
