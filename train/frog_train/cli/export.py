"""Write a trained policy as an ONNX model, which takes observations and masks and needs no torch."""

import argparse
import json

from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint
from frog_envs import FrogError
from frog_envs.errors import import_extra, shown
from frog_envs.files import write_atomically
from frog_train.cli import flags
from frog_train.cli.display import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_game(parser)
    parser.add_argument("agent", help="a run folder, a .safetensors file or pretrained")
    parser.add_argument("file", type=flags.path, help="the .onnx file to write")
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")
    flags.add_json(parser)


def run(args: argparse.Namespace) -> None:
    spec = AgentSpec.parse(args.agent)
    if not spec.is_policy:
        forms = "a run folder, a .safetensors file or 'pretrained'"
        raise FrogError(f"only a trained policy can be exported: give {forms}, not {shown(args.agent)}")
    game = flags.game_from(args, [args.agent])
    saved = checkpoint.read(spec.weights_file(game), game)
    if args.file.is_dir():
        raise FrogError(f"{args.file} is a folder; name the file to write, such as policy.onnx")
    if args.file.exists() and args.file.samefile(saved.path):
        raise FrogError(f"{args.file} is the policy itself; name another file")
    if args.file.exists() and not args.force:
        raise FrogError(f"{args.file} already exists; name another file, or replace it with --force")
    import_extra("onnx", "onnx")
    # These load torch, which takes seconds.
    from frog_agents.networks.building import network_from
    from frog_agents.networks.contract import POSITIONS
    from frog_agents.networks.export import to_onnx

    content, difference = to_onnx(network_from(saved, game), game, args.seed or 0)
    args.file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(args.file, content)
    if args.json:
        facts = {"out": str(args.file), "bytes": len(content), "game": game.name, "rules": game.rules}
        print(json.dumps(facts | {"positions": POSITIONS, "largest_difference": difference}))
    else:
        say(f"Wrote {args.file} ({len(content) / 1000:,.0f} kB).")
        print(f"On {POSITIONS:,} positions, onnxruntime's probabilities differ by at most {difference:.1e}.")
