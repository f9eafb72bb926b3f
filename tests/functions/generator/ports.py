"""The Python programs that three of the examples are ports of, each with its inputs."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf
from calls import Call


def preprocess(pixels: tf.Tensor) -> tf.Tensor:
    image = tf.image.convert_image_dtype(pixels, tf.float32)
    image = tf.image.central_crop(image, 0.875)
    image = tf.image.resize_with_pad(image, 32, 32, antialias=True)
    image = (image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return tf.transpose(tf.stack([image, image[:, ::-1]]), [0, 3, 1, 2])


def log_mel(samples: tf.Tensor) -> list[tf.Tensor]:
    emphasized = samples[1:] - 0.97 * samples[:-1]
    power = tf.square(tf.abs(tf.signal.stft(emphasized, 400, 160, fft_length=512)))
    weights = tf.signal.linear_to_mel_weight_matrix(40, 257, 16000, 20, 7600)
    bands = tf.math.log(tf.matmul(power, weights) + 1e-6)
    return [bands, tf.signal.mfccs_from_log_mel_spectrograms(bands)[..., :13]]


VOCABULARY, WIDTH, HEADS, CONTEXT = 50, 32, 4, 16


def weight(shape: list[int], seed: int) -> tf.Tensor:
    return tf.random.stateless_normal(shape, [seed, 0], stddev=0.2)


def normalize(x: tf.Tensor) -> tf.Tensor:
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


def logits_of(tokens: tf.Tensor) -> tf.Tensor:
    length, embeddings = tokens.shape[0], weight([VOCABULARY, WIDTH], 1)
    x = tf.nn.embedding_lookup(embeddings, tokens) + weight([CONTEXT, WIDTH], 2)[:length]
    q, k, v = tf.unstack(tf.einsum("td,dphe->pthe", normalize(x), weight([WIDTH, 3, HEADS, WIDTH // HEADS], 3)))
    scores = tf.einsum("qhe,khe->hqk", q, k) / (WIDTH // HEADS) ** 0.5
    causal = tf.linalg.band_part(tf.ones([length, length], tf.bool), -1, 0)
    attended = tf.einsum("hqk,khe->qhe", tf.nn.softmax(tf.where(causal, scores, -np.inf)), v)
    x += tf.reshape(attended, [length, WIDTH]) @ weight([WIDTH, WIDTH], 4)
    x += tf.nn.gelu(normalize(x) @ weight([WIDTH, 4 * WIDTH], 5)) @ weight([4 * WIDTH, WIDTH], 6)
    return tf.matmul(normalize(x), embeddings, transpose_b=True)


def generate(tokens: tf.Tensor, seed: int) -> tf.Tensor:
    for step in range(tokens.shape[0], CONTEXT):
        values, indices = tf.math.top_k(logits_of(tokens)[-1:] / 0.8, k=10)
        choice = tf.random.stateless_categorical(values, 1, [seed, step])
        tokens = tf.concat([tokens, tf.gather(indices, choice, batch_dims=1)[0]], 0)
    return tokens


PROGRAMS = {"preprocess": preprocess, "log_mel": log_mel, "logits_of": logits_of, "generate": generate}


def calls(rng: np.random.Generator) -> Iterator[Call]:
    yield "preprocess", [rng.integers(0, 256, (60, 90, 3)).astype(np.uint8)], {}
    time = np.arange(4000) / 16000
    yield "log_mel", [(0.3 * np.sin(2 * np.pi * (300 + 9000 * time) * time) + rng.normal(0, 0.1, time.size)).astype(np.float32)], {}
    prompt = rng.integers(0, VOCABULARY, 5).astype(np.int32)
    yield "logits_of", [prompt], {}
    yield "generate", [prompt, 7], {}
