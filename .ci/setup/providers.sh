# shellcheck shell=bash
# What the providers are tested against: the makers' Python packages, and llama-server and Ollama
# with SmolVLM.

providers_python() {
  local venv="$TOOLS/providers/venv" pins=tests/peers/requirements.txt
  if ! cmp -s "$pins" "$venv/requirements.txt"; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --requirement "$pins"
    cp "$pins" "$venv/requirements.txt"
  fi
  export MEDIALENS_TEST_PYTHON="$venv/bin/python"
}

providers_llama() {
  local prefix="$TOOLS/providers/llama-9222"
  if [[ ! -x $prefix/bin/llama-server ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'llama.cpp=9222=cpu*'
  fi
  export MEDIALENS_TEST_LLAMA_SERVER="$prefix/bin/llama-server"
}

providers_ollama() {
  local prefix="$TOOLS/providers/ollama-0.24.0"
  if [[ ! -x $prefix/bin/ollama ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'ollama=0.24.0=cpu*'
  fi
  export MEDIALENS_TEST_OLLAMA="$prefix/bin/ollama"
}

providers_model() {
  local id=HuggingFaceTB/SmolVLM-256M-Instruct gguf="$TOOLS/providers/smolvlm-256m" file
  local sha256=74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e
  if [[ ! -d $gguf ]]; then
    if ! hub_has "$id"; then
      skip_tests providers::llama "$id cannot be downloaded"
      skip_tests providers::ollama_real "$id cannot be downloaded"
      return
    fi
    mkdir -p "$gguf.part/source"
    for file in config.json tokenizer.json chat_template.json model.safetensors; do
      curl --fail --silent --show-error --location --retry 3 --output "$gguf.part/source/$file" \
        "${HF_ENDPOINT:-https://huggingface.co}/$id/resolve/main/$file"
    done
    sha256sum --check --quiet <<<"$sha256  $gguf.part/source/model.safetensors"
    "$MEDIALENS_TEST_PYTHON" tests/peers/smolvlm_to_gguf.py "$gguf.part/source" "$gguf.part"
    rm -r "$gguf.part/source"
    mv "$gguf.part" "$gguf"
  fi
  export MEDIALENS_TEST_GGUF="$gguf"
}

providers_python
providers_llama
providers_ollama
providers_model
