import json
from pathlib import Path

import numpy as np
import pytest

from rendezvous import Locator, ModelError
from rendezvous.locator import DEMO_MAP

# Trained for a few seconds, with a very small network.
VERSION_1 = Path(__file__).parent / "data" / "model-v1.rvmodel"


def test_a_model_of_format_1_still_locates():
    locator = Locator.from_file(DEMO_MAP, model=VERSION_1)
    answer = locator.locate("Meet me at the library on Rikhardinkatu.", start=(60.1712, 24.9414))
    assert answer.street == "Rikhardinkatu"


@pytest.mark.parametrize(
    "content", [b"", b"not a model", VERSION_1.read_bytes()[:5000]], ids=["empty", "text", "cut"]
)
def test_a_broken_model_is_named(content, tmp_path):
    (tmp_path / "broken.rvmodel").write_bytes(content)
    with pytest.raises(ModelError, match=r"broken\.rvmodel is truncated or is not a Rendezvous model"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "broken.rvmodel")


@pytest.mark.parametrize(
    ("about", "arrays", "cause"),
    [
        ({"format_version": 99}, {}, "newer release"),
        ({"features": {}}, {}, "trained with other features"),
        ({"members": 9}, {}, "not a Rendezvous model"),
        ({"vocabulary": list(map(str, range(9999)))}, {}, "not a Rendezvous model"),
        ({}, {"0/second.weight": np.zeros((3, 5), np.float32)}, "not a Rendezvous model"),
        ({}, {"0/rule": np.float32("nan")}, "not a Rendezvous model"),
    ],
)
def test_a_model_that_does_not_fit_this_release_is_refused(about, arrays, cause, tmp_path):
    stored = dict(np.load(VERSION_1))
    about = json.dumps(json.loads(stored["about"].tobytes()) | about)
    np.savez(tmp_path / "other.npz", **stored | arrays | {"about": np.frombuffer(about.encode(), np.uint8)})
    with pytest.raises(ModelError, match=cause):
        Locator.from_file(DEMO_MAP, model=tmp_path / "other.npz")


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "missing.rvmodel")
