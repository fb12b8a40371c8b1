"""Writes a trained policy as an ONNX model. docs/export.md describes the model."""

import contextlib
import json
import logging
import os
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.networks.afterstate_network import AfterstateNetwork
from frog_agents.networks.contract import POSITIONS, TRIAL_ROWS, positions
from frog_agents.networks.isolation import isolated
from frog_agents.networks.network import MoveRater, Network, is_built_in, label
from frog_agents.networks.torch_runner import TorchRunner
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array
from frog_envs.errors import import_extra, shown

FORMAT = "frog-onnx"
FORMAT_VERSION = 1
OPSET = 18
INPUTS, OUTPUTS = ["observation", "action_mask", "memory"], ["probabilities", "value", "next_memory"]
TOLERANCE = 1e-4
_MOST_ROWS = 10  # at a time: under the largest rules, a built-in network rates hundreds of moves in each


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: Tensor, action_mask: Tensor, memory: Tensor | None = None) -> Any:
        masks = action_mask.int()  # some runtimes cannot compare int8
        logits, values, *later = self.network.masked(
            observation, masks, *([] if memory is None else [memory])
        )
        return logits.softmax(1), values.clamp(-1, 1), *later


@isolated(0)
def to_onnx(network: Network, game: Game, seed: int = 0) -> tuple[bytes, float]:
    """The model, and its largest difference from the network under onnxruntime, which must be tiny."""
    if isinstance(network, AfterstateNetwork) and network.afterstate_inputs.tensors is None:
        raise FrogError(
            f"{label(network)} cannot be exported: its inputs come from playing each move by the compiled "
            "rules, which ONNX cannot hold. Only Flip Over Frog's features are also written in torch"
        )
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it would start to report home
    runtime = import_extra("onnxruntime", "onnx")
    import_extra("onnxscript", "onnx")
    (observations, masks), runner, memory = positions(game, seed), TorchRunner(network), None
    if network.memory_size:  # one that is not all zeros, as a turn leaves it
        zeros = np.zeros((POSITIONS, network.memory_size), np.float32)
        memory = runner.opinion(observations, masks, zeros).memory
    inputs = (observations, masks) if memory is None else (observations, masks, memory)
    opinion = runner.opinion(observations, masks, memory)
    expected = opinion.probabilities, opinion.values, opinion.memory
    model = _convert(network, inputs)
    # The exporter notes each node's Python source, with this machine's paths.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    facts = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "game": game.name,
        "env_version": game.version,
    }
    model.metadata_props.add(key="frog", value=json.dumps(facts | {"rules": game.rules}))
    content = model.SerializeToString()
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # its errors are raised as well
    session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    ends = np.resize(np.arange(1, _MOST_ROWS + 1), POSITIONS).cumsum()
    batches = np.split(np.arange(POSITIONS), ends[ends < POSITIONS])
    if not (is_built_in(type(network)) or isinstance(network, MoveRater)):
        batches.append(np.arange(POSITIONS))
    return content, max(_difference(session, inputs, expected, rows) for rows in batches)


def _difference(session: Any, inputs: tuple[Array, ...], expected: tuple[Array, ...], rows: Array) -> float:
    """The largest in the probabilities of one batch. Raises unless every output is the network's."""
    try:
        found = session.run(None, {name: each[rows] for name, each in zip(INPUTS, inputs, strict=False)})
    except Exception as error:  # onnxruntime's errors have no base of their own
        raise FrogError(
            f"the ONNX model fails on a batch of {len(rows)}; for it to take any size, the network must use "
            f"x.shape[0] and not len(x), and keep no table with a row for each row: {shown(error, 300)}"
        ) from error
    differences = []
    for name, output, wanted in zip(OUTPUTS, found, expected, strict=False):
        wanted = wanted[rows].clip(-1, 1) if name == "value" else wanted[rows]
        if output.size != wanted.size:
            raise FrogError(f"the ONNX model's {name} has the shape {output.shape} in a batch of {len(rows)}")
        differences.append(float((np.abs(output - wanted) / np.maximum(np.abs(wanted), 1)).max()))
        if not differences[-1] <= (TOLERANCE if name == "probabilities" else 10 * TOLERANCE):
            raise FrogError(
                f"the ONNX model differs from the policy by {differences[-1]:.2g} in its {name}, in a batch "
                f"of {len(rows)}; a network that draws random numbers as it plays cannot be exported"
            )
    return differences[0]


def _convert(network: Network, inputs: tuple[Array, ...]) -> Any:
    rows = {0: torch.export.Dim("batch")}
    try:
        with _quietly():
            program: Any = torch.onnx.export(
                _Exported(network).eval(),
                tuple(torch.from_numpy(each[:TRIAL_ROWS]) for each in inputs),
                input_names=INPUTS[: len(inputs)],
                output_names=OUTPUTS[: len(inputs)],
                dynamic_shapes=(rows,) * len(inputs),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise FrogError(
            f"torch cannot export this network: {shown(error.__cause__ or error, 600)}"
        ) from error
    return program.model_proto


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own internals, and about packages that we do not use."""
    levels = {log: log.level for log in map(logging.getLogger, ("torch.onnx", "onnx_ir", "onnxscript"))}
    for log in levels:
        log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
