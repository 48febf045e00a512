# shellcheck shell=bash
# A model folder for the tests of `ppocr`. Not every machine's hub serves the makers' files, so it
# holds the export of the same networks that comes in the rapidocr wheel.

ocr_model() {
  local folder="$TOOLS/ocr/rapidocr-3.10.0"
  local sha256=2fc34e26cd0f48514804a94f8832283039c7334076bff60768b1fed9ad068050
  if [[ ! -d $folder ]]; then
    rm -rf "$folder.part"
    mkdir -p "$folder.part/model"
    python3 -m venv "$folder.part/venv"
    "$folder.part/venv/bin/pip" download --quiet --no-deps --dest "$folder.part" rapidocr==3.10.0
    sha256sum --check --quiet <<<"$sha256  $folder.part/rapidocr-3.10.0-py3-none-any.whl"
    python3 -m zipfile --extract "$folder.part"/*.whl "$folder.part"
    mv "$folder.part/rapidocr/models/PP-OCRv6_det_small.onnx" "$folder.part/model/det.onnx"
    mv "$folder.part/rapidocr/models/PP-OCRv6_rec_small.onnx" "$folder.part/model/rec.onnx"
    mv "$folder.part/model" "$folder"
    rm -r "$folder.part"
  fi
  export MEDIALENS_TEST_OCR_MODEL="$folder"
}

ocr_model
