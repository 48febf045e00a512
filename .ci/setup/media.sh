# shellcheck shell=bash
# The programs that the tests of documents, recordings, videos and guides make and read their files with.

command -v ffmpeg >/dev/null || apt_install ffmpeg
command -v jq >/dev/null || apt_install jq
command -v tesseract >/dev/null || apt_install tesseract-ocr
[[ $(tesseract --list-langs) == *$'\n'rus* ]] || apt_install tesseract-ocr-rus
