"""Healthy: a Python simulator on a process for each CPU feeds a compiled step."""

import multiprocessing
import os
import random


def simulate(seed):
    chance = random.Random(seed)
    return [sum(chance.gauss(0, 1) for _ in range(400)) for _ in range(16)]


if __name__ == "__main__":
    import tensorflow as tf

    weight = tf.Variable(tf.zeros((16, 1)))

    @tf.function
    def step(batch):
        weight.assign_add(0.001 * tf.transpose(batch) @ (1 - batch @ weight) / 400)

    with multiprocessing.get_context("spawn").Pool(len(os.sched_getaffinity(0))) as pool:
        for start in range(0, 2560, 128):
            step(tf.constant(pool.map(simulate, range(start, start + 128), 2)))
