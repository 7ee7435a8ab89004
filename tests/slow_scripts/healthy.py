"""A compiled float32 training step that keeps every core busy."""

# ruff: noqa: B905 (older Pythons and their AutoGraph have no `strict`)

import tensorflow as tf

batch = tf.random.normal((1024, 1024), seed=0)
weights = [tf.Variable(tf.random.normal((1024, 1024), stddev=0.03, seed=n)) for n in (1, 2)]


@tf.function
def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.nn.relu(batch @ weights[0]) @ weights[1] - batch) ** 2)
    for weight, gradient in zip(weights, tape.gradient(loss, weights)):
        weight.assign_sub(0.1 * gradient)
    return loss


for _ in range(200):
    loss = step()
print("loss", float(loss))
