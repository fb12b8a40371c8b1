"""Writes expected/ and stored/. Run it only on a release, as README.md says."""

import json
import sys
from contextlib import chdir
from pathlib import Path

import frog_envs
from release import interface, outputs, pickles, seeded

HERE = Path(__file__).parent


def probes_of(release):
    if release == "5e2803f":
        return {
            "names": interface.names,
            "defaults": interface.defaults,
            "flags": interface.flags,
            "json_keys": outputs.json_keys,
            "routes": outputs.routes,
            "deals": seeded.deals,
            "moves": seeded.moves,
            "probabilities": lambda: seeded.probabilities("pretrained"),
            "pickles": lambda: pickles.store(pickles.FIRST, HERE / "stored" / release / "pickles.zip"),
        }
    from release import second, stored

    in_samples = chdir(HERE / "stored" / release)
    return {
        **{name: getattr(second, name) for name in ("names", "flags", "json_keys", "routes")},
        **{name: getattr(second, name) for name in ("probabilities", "values")},
        "runs": lambda: _within(in_samples, stored.store),
        "opinions": lambda: _within(in_samples, stored.opinions),
        "pickles": lambda: pickles.store(pickles.SECOND, HERE / "stored" / release / "pickles.zip"),
    }


def _within(context, function):
    with context:
        return function()


if __name__ == "__main__":
    release, *wanted = sys.argv[1:]
    if Path(frog_envs.__file__).is_relative_to(HERE.parents[1]):
        sys.exit(f"{frog_envs.__file__} is today's code, and not the release's; see README.md")
    probes = probes_of(release)
    for probe in wanted or probes:
        with chdir(HERE.parent):
            found = probes[probe]()
        if found:
            lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
            (HERE / "expected" / release / f"{probe}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
