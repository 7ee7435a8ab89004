"""Amortised inference: each batch comes from a diffusion simulator written in Python."""

# ruff: noqa: B905 (older Pythons and their AutoGraph have no `strict`)

import random

import tensorflow as tf

random.seed(0)


def simulate(drift):
    times = []
    for _ in range(40):
        position, steps = 0.0, 0
        while abs(position) < 1:
            position += drift * 0.004 + random.gauss(0, 0.063)
            steps += 1
        times.append(steps * 0.004 * position)
    return sorted(times)


hidden = tf.Variable(tf.random.normal((40, 64), stddev=0.1, seed=0))
output = tf.Variable(tf.zeros((64, 1)))


@tf.function
def step(data, drifts):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.tanh(data @ hidden) @ output - drifts) ** 2)
    for weight, gradient in zip((hidden, output), tape.gradient(loss, (hidden, output))):
        weight.assign_sub(0.01 * gradient)
    return loss


for _ in range(80):
    drifts = [random.uniform(-2, 2) for _ in range(32)]
    loss = step(tf.constant([simulate(d) for d in drifts]), tf.constant(drifts)[:, None])
print("loss", float(loss))
