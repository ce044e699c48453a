"""Indexing beside sentence-transformers, or the memory of a long report: python benchmarks/documents.py PDF PAGES

It needs the `training` extra. The file's pages are repeated to make as many as are asked for.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measure import report

MOST_COMPARED = 1000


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
    from sentence_transformers import SentenceTransformer

    workspace, add, _ = opened(path)
    add()
    texts = [passage.with_heading for passage in workspace.documents.index().passages]
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    return lambda: faiss.IndexFlatIP(384).add(model.encode(texts))


def of_length(source: Path, pages: int, folder: Path) -> Path:
    import pypdfium2

    made, theirs = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(source)
    made.import_pages(theirs, list(islice(cycle(range(len(theirs))), pages)))
    made.save(path := folder / f"{pages}.pdf")
    return path


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pages = int(sys.argv[2])
        path = of_length(Path(sys.argv[1]), pages, Path(folder))
        if pages > MOST_COMPARED:
            report(f"{pages:,} pages, read and indexed", whole, path, times=1)
        else:
            report(f"{pages} pages, until they can be searched by keyword", by_keyword, path, times=3)
            seconds = report("Indexing them by meaning", ours, path, times=1)
            theirs = report("The same passages by sentence-transformers and FAISS", peer, path, times=1)
            print(f"{theirs / seconds:.1f} times as fast")
