"""A tiny model in two files, converted and read back."""

import json

import gguf
import numpy as np

from stillroom.core.progress import Progress
from stillroom.inference import convert

CONFIG = {
    "model_type": "smollm3",
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "hidden_size": 256,
    "intermediate_size": 256,
    "num_attention_heads": 64,
    "num_key_value_heads": 2,
    "rope_theta": 1e4,
    "rms_norm_eps": 1e-6,
}
ADDED = [{"id": 3, "content": "<|end|>", "special": True}, {"id": 4, "content": "<think>", "special": False}]


def write_safetensors(path, tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        halves = (values.view(np.uint32) >> 16).astype(np.uint16).tobytes()
        header[f"model.{name}.weight"] = {"shape": values.shape, "data_offsets": [len(data), len(data + halves)]}
        data += halves
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def test_a_model_in_several_files_is_converted_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(convert, "ROWS_AT_ONCE", 2)
    random = np.random.default_rng(0)
    words, keys, up, norm = (random.uniform(-1, 1, s).astype("f") for s in ((5, 256), (8, 256), (7, 256), 256))
    write_safetensors(tmp_path / "1.safetensors", {"embed_tokens": words, "layers.0.self_attn.k_proj": keys})
    write_safetensors(tmp_path / "2.safetensors", {"layers.0.mlp.up_proj": up, "norm": norm})
    tokenizer = {"model": {"vocab": {"b": 1, "a": 0, "ab": 2}, "merges": ["a b"]}, "added_tokens": ADDED}
    for name, content in {
        "config": CONFIG,
        "tokenizer": tokenizer,
        "tokenizer_config": {"eos_token": "<|end|>"},
    }.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    (tmp_path / "chat_template.jinja").write_text("{{ messages }}")

    made = gguf.GGUFReader(convert.convert_to_gguf(tmp_path, "tiny", "Q4_K", Progress()))

    assert [tensor.tensor_type.name for tensor in made.tensors] == ["Q8_0", "Q8_0", "Q4_K", "F32"]
    for tensor, values in zip(made.tensors, (words, keys[[0, 2, 1, 3, 4, 6, 5, 7]], up, norm), strict=True):
        assert np.allclose(gguf.dequantize(tensor.data, tensor.tensor_type), values, atol=0.15)
    assert made.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "ab", "<|end|>", "<think>"]
    assert made.fields["tokenizer.ggml.token_type"].contents() == [1, 1, 1, 3, 4]
    assert made.fields["tokenizer.chat_template"].contents() == "{{ messages }}"
