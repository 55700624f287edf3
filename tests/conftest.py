import gc
from pathlib import Path

import pytest
from hypothesis import settings
from servers import exton, farville

from rendezvous.locator import DEMO_MAP, Locator

pytest.register_assert_rewrite("describing")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Every full collection of garbage would otherwise walk all that torch, pandas and the rest import.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_settings(tmp_path_factory, worker_id):
    # The workers of one run share a cache, so that each real map is built once.
    folder = tmp_path_factory.getbasetemp()
    cache = (folder if worker_id == "master" else folder.parent) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RENDEZVOUS_CACHE", str(cache))
        # Port 0 takes no connection, so no test can reach the public server.
        patch.setenv("RENDEZVOUS_OVERPASS_URL", "http://127.0.0.1:0/")
        patch.delenv("RENDEZVOUS_MAP", raising=False)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real descriptions and maps. Once it exists, unreadable data fails a test."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.exists():
        pytest.skip("the folder ../shared, with the RVS descriptions and maps, is absent")
    return folder


@pytest.fixture(scope="session")
def demo_locator():
    return Locator.from_file(DEMO_MAP)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A module's own folder, for its towns and its server's log."""
    return tmp_path_factory.mktemp("module")


@pytest.fixture(scope="module")
def town(folder):
    return exton(folder)


@pytest.fixture(scope="module")
def far_town(folder):
    return farville(folder)
