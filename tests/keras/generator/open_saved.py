"""Opens in Keras each NAME.keras of a folder, and writes NAME.json: what it predicts for NAME.npz, and what it restored."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf


def flat(tensors: Any) -> list[list[float]]:
    return [np.asarray(tensor, np.float64).ravel().tolist() for tensor in tf.nest.flatten(tensors)]


def describe(path: Path) -> dict[str, Any]:
    with warnings.catch_warnings():
        # Keras only warns when an optimizer's state does not fit.
        warnings.filterwarnings("error", "Skipping variable loading")
        model = keras.saving.load_model(path)
    arrays = dict(np.load(path.with_suffix(".npz")))
    labels = arrays.pop("y", None)
    inputs = [tf.constant(arrays[name]) for name in sorted(arrays)]
    x = inputs if inputs[1:] else inputs[0]
    found: dict[str, Any] = {"outputs": flat(model(x, training=False))}
    if labels is not None:
        model.run_eagerly = True
        found["iterations"] = int(model.optimizer.iterations.numpy())
        found["logs"] = {key: float(value) for key, value in model.train_on_batch(x, labels, return_dict=True).items()}
        found["weights"] = flat(model.weights)
    return found


for file in sorted(Path(sys.argv[1]).glob("*.keras")):
    try:
        answer = describe(file)
    except Exception as error:
        answer = {"error": str(error)[-600:]}
    file.with_suffix(".json").write_text(json.dumps(answer))
