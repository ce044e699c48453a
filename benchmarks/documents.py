"""Indexing beside sentence-transformers, or the memory of a long report: python benchmarks/documents.py PDF PAGES

The peer needs the `training` extra. The file's pages are repeated to make as many as are asked for. With
`answers` in place of PAGES, it times answers over 300 pages with no language model.
To time a processor without VNNI on one that has it, build without_vnni.c and preload it:

    cc -shared -fPIC -o without_vnni.so benchmarks/without_vnni.c
    LD_PRELOAD=$PWD/without_vnni.so python benchmarks/documents.py PDF 200
"""

import asyncio
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from measure import report

MOST_COMPARED = 1000
PAGES_ASKED = 300
QUESTIONS = [
    "What was total revenue?",
    "What was net income?",
    "How much cash came from operations?",
    "What was capex?",
    "What was the operating margin?",
    "By how much did total assets change?",
    "How many people work for the company?",
    "Who is the chief executive?",
    "Who audits the accounts?",
    "Where is the head office?",
    "When was the company founded?",
    "What are the business segments?",
    "Why did costs rise?",
    "Does the company pay a dividend?",
    "Who won the World Cup?",
]
"""Of each kind that a person asks of an annual report, and one that it cannot answer."""


def opened(path: Path):
    from stillroom.core.progress import Progress
    from stillroom.workspace import Workspace

    workspace = Workspace(Path(tempfile.mkdtemp(dir=path.parent), "p.stillroom"), create=True)

    def add() -> None:
        workspace.add([path])
        index = workspace.documents.index()
        assert index.search(index.passages[-1].text, 5, reranked=0)

    def embed() -> None:
        workspace.documents.embed(Progress())
        assert workspace.documents.index().embedded

    return workspace, add, embed


def by_keyword(path: Path):
    return opened(path)[1]


def whole(path: Path):
    _, add, embed = opened(path)
    return lambda: (add(), embed())


def ours(path: Path):
    from stillroom.inference.encoders import embedder

    _, add, embed = opened(path)
    add()
    embedder()
    return embed


def peer(path: Path):
    import faiss
    import torch
    from sentence_transformers import SentenceTransformer

    workspace, add, _ = opened(path)
    add()
    texts = [passage.with_heading for passage in workspace.documents.index().passages]
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(texts[:8])  # Its first call sets much up.
    print(f"{len(texts):,} passages, with PyTorch on {torch.backends.cpu.get_cpu_capability()}", flush=True)
    return lambda: faiss.IndexFlatIP(384).add(model.encode(texts))


async def time_answers(path: Path) -> None:
    """Through the chat. The first answer also loads the encoders."""
    workspace, add, embed = opened(path)
    workspace.settings = workspace.settings.changed(model="none")
    assert not workspace.chats.model
    add()
    embed()
    seconds = [(await workspace.chats.send(workspace.chats.open().id, question)).seconds for question in QUESTIONS]
    await workspace.close()
    print(f"{f'An answer over {PAGES_ASKED} pages, the median of {len(seconds)}':<56}{median(seconds):8.2f} s")
    print(f"{'The first of them':<56}{seconds[0]:8.2f} s")
    print(f"{'The slowest of the others':<56}{max(seconds[1:]):8.2f} s", flush=True)


def of_length(source: Path, pages: int, folder: Path) -> Path:
    import pypdfium2

    made, theirs = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(source)
    made.import_pages(theirs, list(islice(cycle(range(len(theirs))), pages)))
    made.save(path := folder / f"{pages}.pdf")
    return path


def time_indexing(path: Path, pages: int) -> None:
    if pages > MOST_COMPARED:
        report(f"{pages:,} pages, read and indexed", whole, path, times=1)
        return
    report(f"{pages} pages, until they can be searched by keyword", by_keyword, path, times=3)
    seconds = report("Indexing them by meaning", ours, path, times=1)
    theirs = report("The same passages by sentence-transformers and FAISS", peer, path, times=1)
    print(f"{theirs / seconds:.1f} times as fast")


if __name__ == "__main__":
    source, wanted = Path(sys.argv[1]), sys.argv[2]
    with tempfile.TemporaryDirectory() as folder:
        if wanted == "answers":
            asyncio.run(time_answers(of_length(source, PAGES_ASKED, Path(folder))))
        else:
            time_indexing(of_length(source, int(wanted), Path(folder)), int(wanted))
