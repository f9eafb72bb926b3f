"""Writes the same arrays in each form that h5py gives HDF5, and files that must be refused."""

import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np

VALUES = np.arange(5 * 7 * 3).reshape(5, 7, 3)


def plain(file: h5py.File) -> None:
    for name in ("<f4", ">f8", "<f2", "<i8", ">u2", "?"):
        file[f"types/{np.dtype(name).name}"] = VALUES.astype(name)
    file["scalar"], file["empty"] = np.float32(2.5), np.zeros((0, 3), "f")
    file["words"] = np.array(["naïve", ""], h5py.string_dtype())
    for i in range(700):
        file[f"many/é{i}"] = file["scalar"]
    for i in range(12):
        file.attrs[f"text{i}"] = f"value {i}"
    file.attrs["fixed"], file.attrs["none"] = np.array([b"a", b"bcd"]), []
    file.attrs["long"] = np.bytes_(b"x" * 20_000)


def chunked(file: h5py.File) -> None:
    file.create_dataset("values", data=VALUES.astype("f"), chunks=(2, 3, 2), compression="gzip", shuffle=True, fletcher32=True)


def external_link(file: h5py.File) -> None:
    file["values"] = h5py.ExternalLink("other.h5", "/values")


def external_storage(file: h5py.File) -> None:
    file.create_dataset("values", (4,), "f", external=[("other.bin", 0, 16)])


def virtual(file: h5py.File) -> None:
    layout = h5py.VirtualLayout((4,), "f")
    layout[:] = h5py.VirtualSource("other.h5", "values", (4,))
    file.create_virtual_dataset("values", layout)


def huge(file: h5py.File) -> None:
    file.create_dataset("values", (2**20, 2**20), "f", chunks=(8, 8))


FILES: dict[str, tuple[Callable[[h5py.File], None], str]] = {
    "earliest": (plain, "earliest"),
    "latest": (plain, "latest"),
    **{fill.__name__: (fill, "earliest") for fill in (chunked, external_link, external_storage, virtual, huge)},
}


def write_all(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, (fill, version) in FILES.items():
        with tempfile.NamedTemporaryFile() as temporary:
            with h5py.File(temporary.name, "w", libver=(version, "latest")) as file:
                fill(file)
            (folder / f"{name}.h5.gz").write_bytes(gzip.compress(Path(temporary.name).read_bytes(), mtime=0))


if __name__ == "__main__":
    write_all(Path(__file__).parent.parent / "cases" / "hdf5")
