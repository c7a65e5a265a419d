from tests.cli.conftest import files, run  # noqa: F401
