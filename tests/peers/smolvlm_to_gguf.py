"""Converts SmolVLM's safetensors into the two GGUF files that llama-server loads.

llama.cpp's own converter needs torch, which is too large to install for one test.

Usage: smolvlm_to_gguf.py MODEL_DIR OUT_DIR
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

END_OF_UTTERANCE = 49279
VISION_LAYERS = 12
VISION = {
    "image_size": 512,
    "patch_size": 16,
    "embedding_length": 768,
    "feed_forward_length": 3072,
    "block_count": VISION_LAYERS,
    "attention.head_count": 12,
    # One tile for each image: the model's own setting makes up to 17.
    "preproc_image_size": 0,
}


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def tensors(path: Path) -> Iterator[tuple[str, Weights]]:
    """Reads a safetensors file of bfloat16, which numpy has no type for."""
    raw = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    index = json.loads(raw[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, not BF16")
        begin, end = (start + offset for offset in entry["data_offsets"])
        widened = raw[begin:end].view(np.uint16).astype(np.uint32) << 16
        yield name, widened.view(np.float32).reshape(entry["shape"])


def language_model(source: Path, text: dict[str, Any], out: Path) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_block_count(text["num_hidden_layers"])
    writer.add_context_length(text["max_position_embeddings"])
    writer.add_embedding_length(text["hidden_size"])
    writer.add_feed_forward_length(text["intermediate_size"])
    writer.add_head_count(text["num_attention_heads"])
    writer.add_head_count_kv(text["num_key_value_heads"])
    writer.add_rope_freq_base(float(text["rope_theta"]))
    writer.add_layer_norm_rms_eps(text["rms_norm_eps"])

    tokenizer = load(source / "tokenizer.json")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    words = {number: word for word, number in tokenizer["model"]["vocab"].items()} | added
    ids = range(text["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([words[n] for n in ids])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in added else gguf.TokenType.NORMAL for n in ids]
    )
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(END_OF_UTTERANCE)
    writer.add_add_bos_token(False)
    writer.add_chat_template(load(source / "chat_template.json")["chat_template"])
    return writer


def projector(config: dict[str, Any], out: Path) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(out, "clip")
    writer.add_bool("clip.has_vision_encoder", True)
    writer.add_bool("clip.use_gelu", True)
    writer.add_string("clip.projector_type", "idefics3")
    sizes = VISION | {
        "projection_dim": config["text_config"]["hidden_size"],
        "projector.scale_factor": config["scale_factor"],
    }
    for key, size in sizes.items():
        writer.add_uint32(f"clip.vision.{key}", size)
    epsilon = config["vision_config"]["layer_norm_eps"]
    writer.add_float32("clip.vision.attention.layer_norm_epsilon", epsilon)
    writer.add_array("clip.vision.image_mean", [0.5] * 3)
    writer.add_array("clip.vision.image_std", [0.5] * 3)
    return writer


def add(writer: gguf.GGUFWriter, names: gguf.TensorNameMap, name: str, weights: Weights) -> None:
    renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
    if renamed is None:
        raise ValueError(f"llama.cpp has no name for {name}")
    if weights.ndim == 2 and "position_embd" not in renamed:
        q8 = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(renamed, gguf.quants.quantize(weights, q8), raw_dtype=q8)
    else:
        writer.add_tensor(renamed, np.ascontiguousarray(weights))


def interleaved(weights: Weights, head_size: int) -> Weights:
    """Reorders each head's rows into the pairs that llama.cpp's rotary embedding turns."""
    halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def convert(source: Path, out: Path) -> None:
    config = load(source / "config.json")
    text = config["text_config"]
    model = language_model(source, text, out / "model.gguf")
    vision = projector(config, out / "mmproj.gguf")
    model_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, text["num_hidden_layers"])
    vision_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, VISION_LAYERS)

    for name, weights in tensors(source / "model.safetensors"):
        if "vision_model" in name or "connector" in name:
            add(vision, vision_names, name, weights)
            continue
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleaved(weights, text["head_dim"])
        add(model, model_names, name.replace("text_model.", ""), weights)

    for writer in (model, vision):
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
