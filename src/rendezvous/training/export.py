"""Write a trained network as a model file."""

from __future__ import annotations

import io
import json
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch

from rendezvous.resolve.choice import Calibration
from rendezvous.resolve.scorer import FORMAT_VERSION, METADATA_KEY
from rendezvous.training.fitting import Feeder
from rendezvous.training.network import INPUTS, OUTPUTS, Ensemble
from rendezvous.training.shards import Example

CREDITS = (
    "The shipped weights are trained on the RVS data set (Paz-Argaman et al., Apache 2.0), which crowd "
    "workers wrote and validated, and on maps © OpenStreetMap contributors (ODbL 1.0)."
)
_VARYING = {
    **{name: {1: "tokens"} for name in ("words", "tokens")},
    **{name: {1: "phrases"} for name in ("spans", "phrases", "stated", "slots")},
    "owners": {0: "referents"},
    "pairs": {1: "referents", 2: "candidates"},
    "own": {2: "candidates"},
    "logits": {1: "outcomes"},
    "terms": {1: "phrases", 2: "candidates"},
    "referent_scores": {0: "referents", 1: "candidates"},
}


def export(
    target: Path,
    network: Ensemble,
    feeder: Feeder,
    sample: Example,
    calibration: Calibration,
    recipe: Mapping[str, Any],
) -> None:
    batch = feeder.batch([sample])
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one fixes an LSTM's length to the sample's.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.cpu().eval(),
            tuple(batch[name].cpu() for name in INPUTS),
            buffer,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes=_VARYING,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    about = {
        "format_version": FORMAT_VERSION,
        "vocabulary": feeder.vocabulary,
        "features": sample.shard.names,
        "calibration": asdict(calibration),
        "recipe": recipe,
        "credits": CREDITS,
    }
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(about)})
    draft = target.with_name(f".{target.name}.draft")
    draft.write_bytes(model.SerializeToString())
    draft.replace(target)
