"""run.oversubscribed: a worker for each CPU, each with BLAS threads for all of them."""

import multiprocessing
import os

import numpy as np


def play(seed):
    board = np.random.default_rng(seed).random((200, 200))
    for _ in range(320):
        board = np.linalg.solve(board + 200 * np.eye(200), board @ board)
    return board.sum()


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(len(os.sched_getaffinity(0))) as pool:
        print(sum(pool.map(play, range(4 * len(os.sched_getaffinity(0))))))
