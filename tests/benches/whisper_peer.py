"""faster-whisper as the peer of `local`, on the same weights.

Usage: whisper_peer.py convert MODEL_DIR OUT_DIR    (CTranslate2's own converter needs torch)
       whisper_peer.py transcribe OUT_DIR FILE...   (prints a line of JSON for each, in int8)
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np


def convert(source: Path, folder: Path) -> None:
    """Writes CTranslate2's format."""
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_text())
    weights = load_file(source / "model.safetensors")

    def linear(spec: Any, *names: str) -> None:
        parts = [weights[f"{name}.weight"] for name in names]
        zeros = np.zeros(len(parts[0]), np.float32)
        spec.weight = np.concatenate(parts)
        spec.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, *fused: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for layer, kinds in zip(spec.linear, [*fused, "out"], strict=True):
            linear(layer, *(f"{name}.{kind}_proj" for kind in kinds.split()))

    shape = [config[f"encoder_{key}"] for key in ("layers", "attention_heads")]
    model = WhisperSpec(*shape, config["decoder_layers"], config["decoder_attention_heads"])
    for half, name in [(model.encoder, "model.encoder"), (model.decoder, "model.decoder")]:
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(half.layer):
            at = f"{name}.layers.{index}"
            attention(layer.self_attention, f"{at}.self_attn", "q k v")
            if half is model.decoder:
                attention(layer.attention, f"{at}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{at}.fc1")
            linear(layer.ffn.linear_1, f"{at}.fc2")
    linear(model.encoder.conv1, "model.encoder.conv1")
    linear(model.encoder.conv2, "model.encoder.conv2")
    embeddings = weights["model.decoder.embed_tokens.weight"]
    model.decoder.embeddings.weight = model.decoder.projection.weight = embeddings

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    model.register_vocabulary([*map(tokenizer.id_to_token, range(config["vocab_size"]))])
    start, translate = map(tokenizer.token_to_id, ["<|startoftranscript|>", "<|translate|>"])
    model.config.lang_ids = [*range(start + 1, translate)]
    model.config.suppress_ids = config["suppress_tokens"]
    model.config.suppress_ids_begin = config["begin_suppress_tokens"]
    model.config.alignment_heads = []
    model.validate()
    model.optimize(quantization="int8")
    folder.mkdir()
    model.save(str(folder))
    shutil.copy(source / "tokenizer.json", folder)


def transcribe(folder: str, recordings: list[str]) -> None:
    """With its fastest settings that give times: greedy, one try, and no earlier text."""
    from faster_whisper import WhisperModel

    model = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=os.cpu_count())
    for recording in recordings:
        segments, _ = model.transcribe(
            recording, beam_size=1, temperature=0, condition_on_previous_text=False
        )
        print(json.dumps({"text": " ".join(segment.text for segment in segments)}))


if __name__ == "__main__":
    verb, first, *rest = sys.argv[1:]
    if verb == "convert":
        convert(Path(first), Path(rest[0]))
    else:
        transcribe(first, rest)
