"""SmolLM's safetensors to GGUF. llama.cpp's own converter needs torch, which Stillroom does not install."""

import ctypes
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from llama_cpp._ctypes_extensions import load_shared_library
from llama_cpp._ggml import libggml_base_path

from stillroom.core.progress import Progress
from stillroom.inference.cores import most_threads

WORD_SPLITTERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
"""llama.cpp's name for the way in which each architecture's tokenizer cuts up text."""
ROWS_AT_ONCE = 2048
"""The embeddings alone would take a gigabyte as 32-bit numbers."""


@dataclass
class Tensor:
    name: str
    shape: list[int]
    path: Path
    start: int

    @property
    def role(self) -> str:
        return self.name.split(".")[-2]

    def blocks(self, rows: int) -> Iterator[np.ndarray]:
        """NumPy has no bfloat16, which is the upper half of a float32."""
        width = self.shape[-1]
        height = int(np.prod(self.shape[:-1]))
        with self.path.open("rb") as file:
            file.seek(self.start)
            for first in range(0, height, rows):
                halves = np.fromfile(file, np.uint16, min(rows, height - first) * width)
                yield (halves.astype(np.uint32) << 16).view(np.float32).reshape(-1, width)


def convert_to_gguf(folder: Path, name: str, quantisation: str, progress: Progress) -> Path:
    """Only one tensor is in memory at a time."""
    config = json.loads((folder / "config.json").read_bytes())
    out = folder / "converted.gguf"
    writer = gguf.GGUFWriter(out, config["model_type"])
    writer.add_name(name)
    _add_sizes(writer, config)
    _add_vocabulary(writer, folder, WORD_SPLITTERS[config["model_type"]])

    tensors = [tensor for path in sorted(folder.glob("*.safetensors")) for tensor in _tensors(path)]
    kinds = [_kind(tensor, quantisation) for tensor in tensors]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for tensor, kind in zip(tensors, kinds, strict=True):
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind)))
        writer.add_tensor_info(str(names.get_name(tensor.name, [".weight"])), tensor.shape, np.dtype("f"), size, kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        head_size = config["hidden_size"] // config["num_attention_heads"]
        for number, (tensor, kind) in enumerate(zip(tensors, kinds, strict=True)):
            progress(f"Converting {name}", number / len(tensors))
            writer.write_tensor_data(np.concatenate([_quantise(rows, kind) for rows in _rows(tensor, head_size)]))
    finally:
        writer.close()
    return out


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, word_splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(numbers, key=numbers.get)

    def type_of(token: str) -> gguf.TokenType:
        if token not in added:
            return gguf.TokenType.NORMAL
        return gguf.TokenType.CONTROL if added[token]["special"] else gguf.TokenType.USER_DEFINED

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(word_splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([type_of(token) for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> list[Tensor]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    header.pop("__metadata__", None)
    return [Tensor(name, about["shape"], path, start + about["data_offsets"][0]) for name, about in header.items()]


def _kind(tensor: Tensor, quantisation: str) -> Kind:
    if len(tensor.shape) == 1:
        return Kind.F32
    if "embed" in tensor.name:  # The embeddings double as the output layer, which suffers most from rounding.
        return Kind.Q8_0
    if tensor.role in ("k_proj", "v_proj") and tensor.shape[0] < tensor.shape[1]:
        return Kind.Q8_0  # Keys and values that several heads share are few, and their errors go far.
    return Kind[quantisation]


def _rows(tensor: Tensor, head_size: int) -> Iterator[np.ndarray]:
    if tensor.role not in ("q_proj", "k_proj"):
        yield from tensor.blocks(ROWS_AT_ONCE)
        return
    # llama.cpp rotates neighbouring pairs of a head's rows, where the hub's layout pairs its two halves.
    for head in tensor.blocks(head_size):
        yield head.reshape(2, -1, head.shape[1]).swapaxes(0, 1).reshape(head.shape)


def _quantise(rows: np.ndarray, kind: Kind) -> np.ndarray:
    out = np.empty(gguf.quant_shape_to_byte_shape(rows.shape, kind), np.uint8)
    cores = most_threads()

    def quantise(part: np.ndarray, into: np.ndarray) -> None:
        _quantiser()(kind, part.ctypes.data, into.ctypes.data, 0, *part.shape, None)

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(quantise, np.array_split(rows, cores), np.array_split(out, cores)))
    return out


@cache
def _quantiser() -> Any:
    """llama.cpp's own, which is much faster than that of the gguf package and knows every kind."""
    function = load_shared_library("ggml-base", libggml_base_path).ggml_quantize_chunk
    address, count = ctypes.c_void_p, ctypes.c_int64
    function.argtypes = [ctypes.c_int, address, address, count, count, count, address]
    return function
