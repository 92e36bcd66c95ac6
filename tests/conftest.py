import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def vectors():
    """The folder of published test vectors: acvp/, rfc9881/ and xkcp/."""
    folder = os.environ.get("HUSHSIGN_VECTORS")
    if not folder:
        pytest.skip("HUSHSIGN_VECTORS does not name the folder of test vectors")
    if not Path(folder).is_dir():
        pytest.fail(f"HUSHSIGN_VECTORS names {folder}, which is not a folder")
    return Path(folder).resolve()
