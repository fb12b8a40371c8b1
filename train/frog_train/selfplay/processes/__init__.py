"""One run in several processes, on `torch.distributed`: the team, how it forms, and what it is told."""
