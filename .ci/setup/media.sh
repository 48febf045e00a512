# shellcheck shell=bash
# The programs that the tests of documents, recordings and videos make and read their files with.

command -v ffmpeg >/dev/null || apt_install ffmpeg
command -v tesseract >/dev/null || apt_install tesseract-ocr
[[ $(tesseract --list-langs) == *$'\n'rus* ]] || apt_install tesseract-ocr-rus
