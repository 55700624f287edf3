from pathlib import Path

import pytest

from rendezvous import Locator, ModelError
from rendezvous.locator import DEMO_MAP

# Trained for a few seconds, with a very small network.
VERSION_1 = Path(__file__).parent / "data" / "model-v1.onnx"


def test_a_model_of_format_1_still_locates():
    locator = Locator.from_file(DEMO_MAP, model=VERSION_1)
    answer = locator.locate("Meet me at the library on Rikhardinkatu.", start=(60.1712, 24.9414))
    assert answer.street == "Rikhardinkatu"


@pytest.mark.parametrize(
    "content", [b"", b"not a model", VERSION_1.read_bytes()[:5000]], ids=["empty", "text", "cut"]
)
def test_a_broken_model_is_named(content, tmp_path):
    (tmp_path / "broken.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=r"broken\.onnx is truncated or is not a Rendezvous model"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "broken.onnx")


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        Locator.from_file(DEMO_MAP, model=tmp_path / "missing.onnx")
