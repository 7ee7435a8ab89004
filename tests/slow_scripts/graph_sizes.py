"""Message passing over graphs that each have another number of nodes."""

# ruff: noqa: B905 (older Pythons and their AutoGraph have no `strict`)

import numpy as np
import tensorflow as tf

rng = np.random.default_rng(0)
weights = [tf.Variable(rng.normal(size=(16, 16)).astype("float32") / 8) for _ in range(6)]


@tf.function
def step(nodes, senders, receivers):
    with tf.GradientTape() as tape:
        for weight in weights:
            messages = tf.nn.relu(tf.gather(nodes, senders) @ weight)
            nodes += tf.math.unsorted_segment_mean(messages, receivers, tf.shape(nodes)[0])
        loss = tf.reduce_mean(nodes**2)
    for weight, gradient in zip(weights, tape.gradient(loss, weights)):
        weight.assign_sub(0.001 * gradient)
    return loss


for size in range(20, 70):
    edges = tf.constant(rng.integers(size, size=(2, 3 * size)))
    loss = step(tf.constant(rng.normal(size=(size, 16)), tf.float32), edges[0], edges[1])
print("loss", float(loss))
