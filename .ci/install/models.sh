# The two small models that the tests run for real: one writes, and one searches by meaning.
uv run python -c "from tagtalk.embedded.models import fetch; fetch('smollm2-135m'); fetch('minilm')"
