# The agent's real-server tests run a small model in Ollama and in llama.cpp.
# Ollama has an environment to itself: it crashes if it shares one with llama.cpp.
ollama_home="$HOME/.cache/tagtalk-ci/ollama"
if ! command -v ollama >/dev/null; then
    if [ ! -x "$ollama_home/bin/ollama" ]; then
        micromamba create --yes --quiet --prefix "$ollama_home" --channel conda-forge \
            "ollama=0.24.0=cpu*" >/dev/null
    fi
    export TAGTALK_TEST_OLLAMA="$ollama_home/bin/ollama"
fi
