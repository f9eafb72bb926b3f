"""Trains the sample convolutional classifier, and exports it beside this file with TensorFlow's outputs."""

import shutil
from pathlib import Path

import keras
import numpy as np
from keras import layers
from sklearn.datasets import load_digits

HERE = Path(__file__).parent
TRAIN = 1300

keras.utils.set_random_seed(0)
digits = load_digits()
# The same split as train_digits.py, so that digits-test.npz serves both models.
order = np.random.default_rng(0).permutation(len(digits.data))
images, labels = digits.images[order, ..., None].astype(np.float32), digits.target[order]

image = keras.Input([8, 8, 1], name="image")
x = layers.Rescaling(1 / 16)(image)
x = layers.Conv2D(16, 3, padding="same", use_bias=False)(x)
x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
x = layers.Conv2D(24, 3, padding="same", activation="relu")(x)
x = layers.Dropout(0.4)(layers.Flatten()(layers.MaxPool2D()(x)))
scores = layers.Dense(10, "softmax", name="scores")(x)

trained = keras.Model(image, scores)
trained.compile("adam", "sparse_categorical_crossentropy")
trained.fit(images[:TRAIN], labels[:TRAIN], epochs=40, verbose=0)

keras.Model(image, scores).save(HERE / "digits.keras")
# A dict of outputs gives them their names in the signature.
shutil.rmtree(HERE / "digits-cnn", ignore_errors=True)
keras.Model(image, {"scores": scores}).export(HERE / "digits-cnn", verbose=False)
expected = trained.predict(images[TRAIN:], verbose=0)
np.save(HERE / "digits-cnn-scores.npy", expected)
np.save(HERE / "digit.npy", images[TRAIN : TRAIN + 1])
print(f"{(expected.argmax(1) == labels[TRAIN:]).sum()} of {len(expected)} test digits right; digit.npy is a {labels[TRAIN]}")
