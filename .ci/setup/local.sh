# shellcheck shell=bash
# The models of `local`, for tests/e2e/local.rs and .ci/install. The program downloads them itself.

export MEDIALENS_TEST_CACHE="$TOOLS/local"
export MEDIALENS_TEST_VISION_MODEL=HuggingFaceTB/SmolVLM-256M-Instruct

if ! hub_has "$MEDIALENS_TEST_VISION_MODEL"; then
    skip_tests local::vision "$MEDIALENS_TEST_VISION_MODEL cannot be downloaded"
    MEDIALENS_TEST_VISION_MODEL=
fi
if ! hub_has HuggingFaceTB/SmolVLM-500M-Instruct; then
    skip_tests local::vision::the_default_model "the default model cannot be downloaded"
fi
if ! hub_has openai/whisper-tiny; then
    skip_tests local::speech "openai/whisper-tiny cannot be downloaded"
fi
