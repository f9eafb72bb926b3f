"""Saves full-size Keras networks with random weights, and TensorFlow's outputs for one picture. They are too large to commit."""

import argparse
from pathlib import Path

import keras
import numpy as np

NETWORKS = ("MobileNetV2", "EfficientNetB0", "ResNet50")


def calibrate(model: keras.Model, pictures: np.ndarray, rng: np.random.Generator) -> None:
    """Gives each batch norm the statistics of its input; without them, a random network's output ignores its input."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.gamma.assign(rng.uniform(0.5, 1.0, layer.gamma.shape))
            layer.beta.assign(rng.uniform(0.0, 1.0, layer.beta.shape))
    model(pictures, training=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="node scripts/models.mjs networks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=NETWORKS, help="classes of keras.applications")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[3] / "build/networks", metavar="FOLDER")
    options = parser.parse_args()
    for name in options.names:
        keras.utils.set_random_seed(0)
        rng = np.random.default_rng(0)
        model = getattr(keras.applications, name)(weights=None, classifier_activation=None)
        shape = [size or 224 for size in model.input_shape[1:]]
        pictures = rng.uniform(0, 255, (5, *shape)).astype(np.float32)
        calibrate(model, pictures[1:], rng)
        model.export(options.out / name, verbose=False)
        for suffix in (".keras", ".h5"):
            model.save(options.out / f"{name}{suffix}")
        np.savez(options.out / f"{name}.npz", input=pictures[:1], output=model(pictures[:1]).numpy())
        print(name)


if __name__ == "__main__":
    main()
