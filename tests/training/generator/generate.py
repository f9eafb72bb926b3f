"""Records what Keras 3 and TensorFlow do in training. Run it with `npm run cases -- training`."""

import json
import math
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

CASES = Path(__file__).parent.parent / "cases"
DIGITS = Path(__file__).parents[3] / "samples/digits-test.npz"
STEPS = 100
BATCH = 32
SHAPES = [[3, 3, 1, 4], [4], [3, 3, 4, 8], [8], [32, 10], [10]]

Options = dict[str, float | bool]
RUNS: list[tuple[str, Options]] = [
    ("SGD", {"learning_rate": 0.1}),
    ("SGD", {"learning_rate": 0.02, "momentum": 0.9}),
    ("SGD", {"learning_rate": 0.02, "momentum": 0.9, "nesterov": True, "weight_decay": 0.01}),
    ("SGD", {"learning_rate": 0.2, "clipnorm": 0.1}),
    ("SGD", {"learning_rate": 0.2, "global_clipnorm": 0.2}),
    ("SGD", {"learning_rate": 0.2, "clipvalue": 0.01}),
    ("Adam", {}),
    ("Adam", {"learning_rate": 0.005, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 1e-4, "amsgrad": True}),
    ("Adam", {"learning_rate": 0.005, "gradient_accumulation_steps": 3, "global_clipnorm": 0.3}),
    ("Adam", {"learning_rate": 0.005, "use_ema": True, "ema_momentum": 0.8, "ema_overwrite_frequency": 7}),
    ("Adam", {"loss_scale_factor": 128.0, "clipvalue": 0.02}),
    ("AdamW", {}),
    ("AdamW", {"learning_rate": 0.005, "weight_decay": 0.2}),
    ("RMSprop", {}),
    ("RMSprop", {"rho": 0.8, "momentum": 0.5}),
    ("RMSprop", {"centered": True}),
    ("RMSprop", {"centered": True, "momentum": 0.5}),
]


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(part.capitalize() for part in rest)


def initial_weights(position: int, shape: list[int]) -> tf.Tensor:
    """Uniform draws, which tensorcast repeats bit for bit."""
    unit = tf.random.stateless_uniform(shape, [position, 0])
    return (unit - 0.5) * (0.1 if len(shape) == 1 else 4 / math.sqrt(math.prod(shape[:-1])))


def loss_of(weights: list[keras.Variable], images: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    first, first_bias, second, second_bias, dense, dense_bias = (weight.value for weight in weights)
    x = tf.nn.max_pool2d(tf.nn.relu(tf.nn.conv2d(images, first, 1, "SAME") + first_bias), 2, 2, "VALID")
    x = tf.nn.avg_pool2d(tf.tanh(tf.nn.conv2d(x, second, 1, "SAME") + second_bias), 2, 2, "VALID")
    logits = tf.reshape(x, [-1, 32]) @ dense + dense_bias
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))


def train(name: str, options: Options) -> dict[str, object]:
    digits = np.load(DIGITS)
    images = (digits["pixels"] / 16).astype(np.float32).reshape(-1, 8, 8, 1)
    weights = [keras.Variable(initial_weights(i, shape)) for i, shape in enumerate(SHAPES)]
    optimizer = getattr(keras.optimizers, name)(**options)

    @tf.function
    def step(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = loss_of(weights, x, y)
            scaled = optimizer.scale_loss(loss)
        optimizer.apply(tape.gradient(scaled, [weight.value for weight in weights]), weights)
        return loss

    starts = [i % (len(images) // BATCH) * BATCH for i in range(STEPS)]
    losses = [round(float(step(images[i : i + BATCH], digits["labels"][i : i + BATCH])), 7) for i in starts]
    return {"optimizer": name, "options": {camel_case(key): value for key, value in options.items()}, "losses": losses}


def traced_draws() -> list[list[list[float]]]:
    """Two calls of a traced function, and one more after the seed is set again."""
    tf.random.set_seed(1234)
    draw = tf.function(lambda: [tf.random.uniform([2]), tf.random.uniform([2], seed=7), tf.random.uniform([2])])
    calls = [draw(), draw()]
    tf.random.set_seed(1234)
    return [[part.numpy().tolist() for part in call] for call in [*calls, draw()]]


def write_checkpoint() -> None:
    variables = {
        "kernel": tf.Variable([[1.0, 2.0], [3.0, 4.0]]),
        "narrow": tf.Variable([0.5, -1.5], dtype=tf.bfloat16),
        "step": tf.Variable(7, dtype=tf.int64),
        "note": tf.Variable("trained"),
    }
    tf.train.Checkpoint(**variables).write(str(CASES / "tensorflow/ckpt-1"))


if __name__ == "__main__":
    lines = [json.dumps(train(name, options)) + "\n" for name, options in RUNS]
    (CASES / "keras.jsonl").write_text("".join(lines))
    (CASES / "traced-draws.jsonl").write_text("".join(json.dumps(call) + "\n" for call in traced_draws()))
    write_checkpoint()
