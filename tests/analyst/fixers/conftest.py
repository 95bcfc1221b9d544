from tests.analyst.provider.leading import lead, workspace  # noqa: F401
