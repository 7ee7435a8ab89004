"""One rank of a data-parallel training run. Ranks meet, and leave their results, in a folder."""

from __future__ import annotations

import importlib
import json
import os
import socket
import sys
import time
from typing import Any, Callable

from . import failures, live, system, timing, user_path

_WARM_UP_STEPS = 3
_SAMPLES = 6
_SAMPLE_SECONDS = 0.5
_SMALL_SIDE = 64
_CLASSES = 10
_LEARNING_RATE = 1e-3


def main() -> None:
    folder = os.path.dirname(os.path.abspath(sys.argv[0]))
    given = dict(word.split("=", 1) for word in sys.argv[2:])
    rank = int(given.get("rank") or os.environ["HOROVOD_RANK"])
    try:
        result = _train(folder, rank, given, **json.loads(sys.argv[1]))
    except BaseException as error:
        result = {"error": failures.describe(error)["message"]}
    _leave(folder, f"result-{rank}", result)
    if "error" not in result:
        # Its peers would take an early exit for a fault.
        _await(folder, "result", json.loads(sys.argv[1])["workers"])
        horovod = sys.modules.get("horovod.tensorflow")
        if horovod is not None:
            horovod.shutdown()
    os._exit(int("error" in result))


def _leave(folder: str, name: str, value: object) -> None:
    with open(os.path.join(folder, f".{name}"), "w") as file:
        json.dump(value, file)
    os.replace(file.name, os.path.join(folder, name))


def _await(folder: str, kind: str, workers: int) -> list[Any]:
    """The doctor deletes the folder when it gives up, which ends this too."""
    names = [f"{kind}-{rank}" for rank in range(workers)]
    while not set(names) <= set(os.listdir(folder)):
        time.sleep(0.05)
    found = []
    for name in names:
        with open(os.path.join(folder, name)) as file:
            found.append(json.load(file))
    return found


def _meet(
    folder: str, rank: int, node: str, workers: int, threads: int | None, granted: int
) -> int:
    """Share out the node's CPUs, and tell TensorFlow its peers. Returns the rank on this node."""
    with socket.socket() as listener:
        listener.bind(("", 0))
        _leave(folder, f"address-{rank}", [socket.gethostname(), listener.getsockname()[1], node])
        addresses = _await(folder, "address", workers)
    here = [index for index, (*_, its_node) in enumerate(addresses) if its_node == node]
    is_one_host = len({host for host, *_ in addresses}) == 1
    peers = [f"{'localhost' if is_one_host else host}:{port}" for host, port, _ in addresses]
    task = {"type": "worker", "index": rank}
    os.environ["TF_CONFIG"] = json.dumps({"cluster": {"worker": peers}, "task": task})
    all_cpus = os.cpu_count() or 1
    usable = system.usable_cpus() or all_cpus
    share = threads or max(1, min(usable, granted or all_cpus // len(here)))
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(share))
    return here.index(rank)


def _train(
    folder: str,
    rank: int,
    given: dict[str, str],
    workers: int,
    strategy: str,
    model: str,
    batch: int,
    threads: int | None,
) -> dict[str, object]:
    """`given` is what the launcher knows of this rank."""
    node = given.get("node") or socket.gethostname().partition(".")[0]
    local_rank = _meet(folder, rank, node, workers, threads, int(given.get("cpus") or 0))
    live.import_tensorflow({})
    tf = sys.modules["tensorflow"]
    with user_path.as_users_script():
        gpus = tf.config.list_physical_devices("GPU")
        gpu = local_rank % len(gpus) if gpus else None
        if gpu is not None:
            tf.config.set_visible_devices(gpus[gpu], "GPU")
        average = _horovod(workers) if strategy == "horovod" else _mirrored(tf, strategy)
        network = _network(tf, model)
        # Keras 3 wraps TensorFlow's variables.
        weights = [
            weight if isinstance(weight, tf.Variable) else weight.value
            for weight in network.trainable_variables
        ]
        images = tf.random.uniform((batch, *network.input_shape[1:]), seed=rank + 1)
        labels = tf.random.uniform((batch,), 0, _CLASSES, tf.int32, seed=rank + 1)

        def step(is_shared: bool) -> Any:
            with tf.GradientTape() as tape:
                losses = tf.keras.losses.sparse_categorical_crossentropy(
                    labels, network(images, training=True)
                )
                loss = tf.reduce_mean(losses)
            slopes = tape.gradient(loss, weights)
            # Alone, it does the same work but moves nothing, so that the ranks stay alike.
            rate = _LEARNING_RATE if is_shared else zero
            for weight, slope in zip(weights, average(slopes) if is_shared else slopes):
                weight.assign_sub(rate * slope)
            return loss

        def start_alike() -> None:
            for weight, mean in zip(weights, average([tf.identity(weight) for weight in weights])):
                weight.assign(mean)

        zero = tf.Variable(0.0)
        tf.function(start_alike, autograph=False)()
        run = tf.function(step, autograph=False)
        agree = tf.function(average, autograph=False)
        for is_shared in (False, True) * _WARM_UP_STEPS:
            last = _seconds(run, is_shared, 1)
        steps = max(1, round(_SAMPLE_SECONDS / float(agree([tf.constant(last)])[0])))
        pairs = [
            (_seconds(run, True, steps), _seconds(run, False, steps), run(True).numpy())
            for _ in range(_SAMPLES)
        ]
        return {
            "shared_seconds": [pair[0] for pair in pairs],
            "alone_seconds": [pair[1] for pair in pairs],
            "checksum": sum(float(tf.reduce_sum(tf.abs(weight))) for weight in weights),
            "place": {"node": node, "threads": timing.intra_op_threads(tf), "gpu": gpu},
        }


def _seconds(run: Callable[[bool], Any], is_shared: bool, steps: int) -> float:
    """For one step."""
    start = time.perf_counter()
    for _ in range(steps):
        loss = run(is_shared)
    loss.numpy()
    return (time.perf_counter() - start) / steps


def _mirrored(tf: Any, name: str) -> Callable[[list[Any]], Any]:
    options = None
    if name == "nccl":
        names = tf.distribute.experimental
        options = names.CommunicationOptions(implementation=names.CommunicationImplementation.NCCL)
    strategy = tf.distribute.MultiWorkerMirroredStrategy(communication_options=options)

    def in_replica(tensors: list[Any]) -> Any:
        placed = [tf.identity(tensor) for tensor in tensors]  # On the replica's device.
        return tf.distribute.get_replica_context().all_reduce("MEAN", placed)

    return lambda tensors: strategy.run(in_replica, (tensors,))


def _horovod(workers: int) -> Callable[[list[Any]], Any]:
    horovod = importlib.import_module("horovod.tensorflow")
    horovod.init()
    if horovod.size() != workers:
        raise RuntimeError(
            f"Horovod sees {horovod.size()} of {workers} ranks: its MPI is not the launcher's"
        )
    return lambda tensors: [horovod.allreduce(tensor) for tensor in tensors]


def _network(tf: Any, name: str) -> Any:
    if name != "small":
        build = getattr(tf.keras.applications, f"EfficientNetB{name[-1]}")
        return build(weights=None, classes=_CLASSES)
    layers = tf.keras.layers
    inputs = features = layers.Input((_SMALL_SIDE, _SMALL_SIDE, 3))
    for channels in (16, 32, 64):
        features = layers.Conv2D(channels, 3, 2, "same", activation="relu")(features)
    features = layers.Dense(64, activation="relu")(layers.Flatten()(features))
    return tf.keras.Model(inputs, layers.Dense(_CLASSES, activation="softmax")(features))
