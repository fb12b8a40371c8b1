"""The counts that describe the table after a move, which networks read.

Here alone is a part of the rules written again, and each copy is tested against the engine:

- `replies` and `endgame` play tiles on bare sets of cells, to look ahead of many moves at once.
- The `_tensors` modules repeat those two and `afterstates` in torch, for GPUs and ONNX.
"""
