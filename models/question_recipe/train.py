"""Train the question parser: python models/question_recipe/train.py DATA WORK [--minutes N] [--generated N]

DATA holds `spider`, `cosql` and `wtq`. WORK is a folder for what is worked out on the way.
"""

import argparse
import json
import multiprocessing
import pickle
import random
import time
from collections import Counter
from pathlib import Path

import numpy as np

from corpus import cases, databases, examples_of, is_held_back
from generate import generate, without_a_column
from labels import ALL_HEADS, IGNORED, encoded
from stillroom.core.paths import bundled
from stillroom.questions.parser import SLICES
from stillroom.questions.words import words_in

OUT = bundled("models", "questions")
BATCH, REAL_SHARE, CHUNK, ROUNDS = 32, 0.2, 2000, 2
HALF = "avx512_bf16" in (Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else "")
shared: dict = {}


def distil_words() -> None:
    """Each word piece's meaning on its own, by sentence-transformers' MiniLM, in 128 numbers."""
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    pieces = model.tokenizer.convert_ids_to_tokens(range(len(model.tokenizer)))
    ids = torch.tensor([[model.tokenizer.cls_token_id, n, model.tokenizer.sep_token_id] for n in range(len(pieces))])
    with torch.no_grad():
        vectors = torch.cat(
            [
                model({"input_ids": part, "attention_mask": torch.ones_like(part)})["sentence_embedding"]
                for part in ids.split(512)
            ]
        ).numpy()
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -128:]
    vectors *= 127 / np.abs(vectors).max()
    np.savez(
        OUT / "words.npz",
        pieces=np.frombuffer("\n".join(pieces).encode(), np.uint8),
        vectors=vectors.round().astype(np.int8),
    )


def _encode_generated(seed: int) -> list:
    chance = random.Random(seed)
    return list(
        filter(None, (encoded(generate(chance, shared["schemas"]), shared["vocabulary"]) for _ in range(CHUNK)))
    )


def _encode_real(start: int) -> list:
    return list(
        filter(None, (encoded(example, shared["vocabulary"]) for example in shared["real"][start : start + CHUNK]))
    )


def prepare(data: Path, work: Path, generated: int) -> tuple[dict, list, list]:
    found, chance = databases(data, work), random.Random(0)
    schemas = [
        schema
        for name, (schema, *_) in found.items()
        if not is_held_back(name)
        for _ in range(1 if name.endswith(".csv") else 4)
    ]
    usable = [
        case
        for case in cases(data, "spider") + cases(data, "cosql")
        if case["database"] in found and not is_held_back(case["database"])
    ]
    real = [example for case in usable for example in examples_of(case, found[case["database"]][0])]
    real += filter(
        None, (without_a_column(e, chance) for e in chance.sample(real, len(real) // 20) if e.plan and not e.earlier)
    )
    # A word gets a vector of its own only if it is used about many tables. The others are known by their meaning.
    uses = {(word.lower, id(e.schema)) for e in real for word in words_in(e.question)}
    counts = Counter(word for word, _ in uses)
    made = Counter(word.lower for _ in range(15_000) for word in set(words_in(generate(chance, schemas).question)))
    known = sorted({word for word in counts if counts[word] >= 6} | {word for word in made if made[word] >= 12})
    shared.update(
        real=real,
        schemas=schemas,
        vocabulary={word: n for n, word in enumerate((w for w in known if not w[0].isdigit()), 2)},
    )
    with multiprocessing.get_context("fork").Pool(2) as pool:
        parts = (
            pool.map(_encode_real, range(0, len(real), CHUNK), 1),
            pool.map(_encode_generated, range(generated // CHUNK), 1),
        )
    return shared["vocabulary"], *([item for part in each for item in part] for each in parts)


def batches(real: list, generated: list, chance: random.Random):
    def endless(items: list):
        while True:
            yield from chance.sample(items, len(items))

    streams = endless(real), endless(generated or real)
    while True:
        pool = sorted(
            (next(streams[chance.random() > REAL_SHARE]) for _ in range(BATCH * 40)),
            key=lambda item: len(item["traits"]),
        )
        for start in chance.sample(range(0, len(pool), BATCH), 40):
            yield pool[start : start + BATCH]


def stacked(items: list) -> dict:
    import torch

    size, batch = max(len(item["traits"]) for item in items), {}
    for name in ("traits", "spellings", "meanings", "edges", "labels"):
        shape = (size, size) if name == "edges" else (size, *items[0][name].shape[1:])
        values = np.full(
            (len(items), *shape), IGNORED * (name == "labels"), np.float32 if name == "meanings" else np.int64
        )
        for row, item in zip(values, items, strict=True):
            row[tuple(map(slice, item[name].shape))] = item[name]
        batch[name] = torch.from_numpy(values)
    return batch


def loss_of(network, items: list):
    import torch

    batch = stacked(items)
    labels = batch.pop("labels")
    with torch.autocast("cpu", enabled=HALF):
        scores, pointers = (values.float() for values in network(**batch))
    places = torch.arange(labels.shape[1])
    is_field = (places >= torch.tensor([item["first_field"] for item in items])[:, None]) & (
        batch["traits"][:, :, 0] > 0
    )
    # All heads at once: each one's share of the total is its softmax's denominator.
    owners = torch.tensor(
        [ALL_HEADS.index(head) for head, part in SLICES.items() for _ in range(part.start, part.stop)]
    )
    totals = scores.clamp(-30, 30).exp() @ torch.nn.functional.one_hot(owners).float()
    chosen = labels[:, :, :-1]
    right = scores.gather(2, chosen.clamp(0) + torch.tensor([part.start for part in SLICES.values()])).clamp(-30, 30)
    loss = ((totals.log() - right) * (chosen != IGNORED)).sum()
    pointers = pointers.masked_fill(~is_field[:, None, :], -1e4).flatten(0, 1)
    return (
        loss
        + torch.nn.functional.cross_entropy(pointers, labels[:, :, -1].flatten(), ignore_index=IGNORED, reduction="sum")
    ) / len(items)


def train(vocabulary: dict, real: list, generated: list, minutes: float, start_from: Path | None):
    import torch

    from network import Network

    torch.manual_seed(0)
    torch.set_num_threads(1)  # A second adds only a quarter.
    torch.set_flush_denormal(True)
    network = Network(len(vocabulary) + 2, real[0]["meanings"].shape[1])
    if start_from:
        weights, words = torch.load(start_from)
        table = network.spellings.weight.detach().clone()
        for word, number in ({"": 1} | vocabulary).items():
            table[number] = weights["spellings.weight"][words.get(word, 1)]
        network.load_state_dict(weights | {"spellings.weight": table})
    optimiser, start, recent = (
        torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True),
        time.monotonic(),
        [],
    )
    for step, items in enumerate(batches(real, generated, random.Random(0)), 1):
        if (done := (time.monotonic() - start) / 60 / minutes) >= 1:
            return network.eval()
        optimiser.param_groups[0]["lr"] = 2e-3 * min(step / 200, 1.02 - done, 0.7) / 0.7
        optimiser.zero_grad()
        (loss := loss_of(network, items)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        recent.append(loss.item())
        if step % 500 == 0:
            print(f"{step * BATCH:,} examples, {done:.0%} of the time, loss {np.mean(recent[-500:]):.2f}", flush=True)
    return None


def export(network, vocabulary: dict, item: dict) -> None:
    import torch

    inputs = stacked([item])
    del inputs["labels"]
    axes = {name: {1: "nodes"} for name in inputs} | {"edges": {1: "nodes", 2: "nodes"}}
    torch.onnx.export(
        network,
        tuple(inputs.values()),
        OUT / "parser.onnx",
        input_names=list(inputs),
        dynamic_axes=axes,
        dynamo=False,
        opset_version=17,
    )
    before = json.loads((OUT / "about.json").read_bytes()) if (OUT / "about.json").exists() else {}
    (OUT / "about.json").write_text(json.dumps(before | {"vocabulary": vocabulary}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--generated", type=int, default=160_000)
    parser.add_argument("--start-from", type=Path, help="An earlier run's network.pt")
    options = parser.parse_args()
    for folder in (options.work, OUT):
        folder.mkdir(parents=True, exist_ok=True)
    if not (OUT / "words.npz").exists():
        distil_words()
    if not (kept := options.work / "examples.pickle").exists():
        kept.write_bytes(pickle.dumps(prepare(options.data, options.work.resolve(), options.generated)))
    vocabulary, real, generated = pickle.loads(kept.read_bytes())
    print(f"{len(real):,} real and {len(generated):,} generated examples, {len(vocabulary):,} words", flush=True)
    import torch

    from network import Committee

    networks, start = [], options.start_from
    for _ in range(ROUNDS):  # Each carries on from the last, at a high learning rate again.
        networks.append(train(vocabulary, real, generated, options.minutes / ROUNDS, start))
        torch.save((networks[-1].state_dict(), vocabulary), start := options.work / "network.pt")
    export(Committee(networks).eval(), vocabulary, real[0])


if __name__ == "__main__":
    main()
