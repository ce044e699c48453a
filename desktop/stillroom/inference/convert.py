"""SmolLM2's safetensors to GGUF. llama.cpp's own converter needs torch, which Stillroom does not install."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np

from stillroom.core.progress import Progress


def convert_to_gguf(folder: Path, name: str, quantisation: str, progress: Progress) -> Path:
    config = json.loads((folder / "config.json").read_bytes())
    heads = config["num_attention_heads"]
    shared_heads = config["num_key_value_heads"]
    layers = config["num_hidden_layers"]
    out = folder / "converted.gguf"
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_name(name)
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    _add_vocabulary(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for share, tensor, values in _tensors(folder / "model.safetensors"):
        progress(f"Converting {name}", share)
        if rotated := {"q_proj": heads, "k_proj": shared_heads}.get(tensor.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs of a head's rows, where the hub's layout pairs its two halves.
            values = values.reshape(rotated, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 1:
            kind = gguf.GGMLQuantizationType.F32
        elif "embed" in tensor:  # The embeddings double as the output layer, which suffers most from rounding.
            kind = gguf.GGMLQuantizationType.Q8_0
        else:
            kind = gguf.GGMLQuantizationType[quantisation]
        writer.add_tensor(str(names.get_name(tensor, [".weight"])), gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return out


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> Iterator[tuple[float, str, np.ndarray]]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        start = file.tell()
        for number, (name, about) in enumerate(header.items()):
            first, last = about["data_offsets"]
            file.seek(start + first)
            halves = np.frombuffer(file.read(last - first), np.uint16)
            yield number / len(header), name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(about["shape"])
