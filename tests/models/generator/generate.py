"""Writes the test models and graphs, with TensorFlow's outputs."""

import argparse
import gzip
import json
from pathlib import Path

import flow_graphs
import foreign
import keras
import keras_models
import modules
import non_finite
import numpy as np
import op_graphs
import optional_graphs
import pictures
import sessions
import tfjs

SUITES = {
    "models": (keras_models, modules, sessions, tfjs),
    "graphs": (flow_graphs, op_graphs, optional_graphs, pictures),
    "foreign": (foreign,),
}
SUITES["non-finite"] = (non_finite,)


def main() -> None:
    parser = argparse.ArgumentParser(prog="node scripts/models.mjs cases", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "cases", metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"there is no suite {unknown[0]}; use {', '.join(SUITES)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.suites or SUITES:
        keras.utils.set_random_seed(options.seed)
        cases = [case for part in SUITES[name] for case in part.generate(np.random.default_rng(options.seed))]
        lines = "".join(json.dumps(case) + "\n" for case in cases)
        (options.out / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))
        print(f"{name}: {len(cases)} cases")


if __name__ == "__main__":
    main()
