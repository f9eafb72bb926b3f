"""Checks that files from the built package open in Python with the same values: python interop.py.

It covers what the case format cannot: .npz archives, the command line, and the decoder printed in the manual.
"""

import re
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from cases import COMPLEX, INTEGERS, TINY_FLOATS, sample
from quantize import INTEGER_TARGETS, NOT_IN_ONNX, our_scales, quantize_linear, run_onnx

ROOT = Path(__file__).resolve().parents[3]

REWRITE_NPZ = """
import { readFileSync, writeFileSync } from 'node:fs';
import { readNpz, writeNpz } from 'tensorcast';
const [input, output, compress] = process.argv.slice(1);
writeFileSync(output, writeNpz(readNpz(readFileSync(input)), { compress: compress === 'True' }));
"""


def node(*args: Any) -> None:
    subprocess.run(["node", *map(str, args)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def tensorcast(*args: Any) -> None:
    node("dist/cli.js", *args, "--force")


def assert_same(got: Any, want: dict[str, np.ndarray]) -> None:
    assert sorted(got) == sorted(want), (sorted(got), sorted(want))
    for name, array in want.items():
        assert (got[name].dtype, got[name].shape, got[name].tobytes()) == (array.dtype, array.shape, array.tobytes()), name


def check_archives(rng: np.random.Generator, folder: Path) -> None:
    arrays = {dtype: sample(rng, dtype, [3, 50]) for dtype in ["bool", *INTEGERS, "float16", "float32", "float64", *COMPLEX]}
    arrays |= {"größe/0": np.array(2.5), "empty": np.zeros([0, 2]), "large": rng.normal(size=[600, 500]).T}
    many = {str(i): np.array(i) for i in range(66_000)}
    for want, compress in ((arrays, False), (arrays, True), (many, False)):
        np.savez_compressed(folder / "in.npz", **want)
        node("--input-type=module", "-e", REWRITE_NPZ, folder / "in.npz", folder / "out.npz", compress)
        assert zipfile.ZipFile(folder / "out.npz").testzip() is None
        assert_same(np.load(folder / "out.npz"), want)


def check_casts(weights: dict[str, np.ndarray], folder: Path) -> None:
    for dtype, output, load in (("bfloat16", "out.safetensors", safetensors.numpy.load_file), ("float16", "out.npz", np.load)):
        tensorcast("cast", folder / "in.safetensors", folder / output, "--to", dtype)
        assert_same(load(folder / output), {name: x.astype(dtype) if x.dtype.kind == "f" else x for name, x in weights.items()})
    np.save(folder / "in.npy", np.asfortranarray(weights["conv"].astype(">f4")))
    tensorcast("cast", folder / "in.npy", folder / "out.npy", "--to", "float8_e5m2", "--piece-size", 5)
    assert_same({"x": np.load(folder / "out.npy").view("float8_e5m2")}, {"x": weights["conv"].astype("float8_e5m2")})


def check_quantized(weights: dict[str, np.ndarray], folder: Path) -> None:
    manual: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/command-line.md").read_text(), re.DOTALL)[0], manual)
    quantized, restored = folder / "quantized.safetensors", folder / "restored.safetensors"
    for dtype in [*INTEGER_TARGETS, *TINY_FLOATS]:
        for layout in ({}, {"axis": 1}, {"axis": 1, "blockSize": 4}):
            flags = [f"--{key.replace('Size', '-size')}={value}" for key, value in layout.items()]
            tensorcast("quantize", folder / "in.safetensors", quantized, "--to", dtype, "--piece-size", 7, *flags)
            tensorcast("dequantize", quantized, restored)
            ours = safetensors.numpy.load_file(restored)
            for name in ("dense", "conv"):
                scales = our_scales(weights[name], dtype, layout, symmetric=not dtype.startswith("u"))
                values = quantize_linear(weights[name], dtype, scales, layout)["values"]
                want = run_onnx("DequantizeLinear", values.astype(np.float32) if dtype == NOT_IN_ONNX else values, scales, layout)
                assert_same({"ours": ours[name], "manual": manual["decode"](quantized, name)}, {"ours": want, "manual": want})


def main() -> None:
    np.seterr(all="ignore")
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(size=shape).astype(np.float32) for name, shape in {"dense": [5, 9], "conv": [3, 7, 5]}.items()}
    weights["steps"] = np.arange(3)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        safetensors.numpy.save_file(weights, folder / "in.safetensors")
        check_archives(rng, folder)
        check_casts(weights, folder)
        check_quantized(weights, folder)
    print("Every file opened in Python with the same values.")


if __name__ == "__main__":
    main()
