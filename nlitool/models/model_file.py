"""Model files: a JSON header, NumPy arrays and safetensors in a zip. Reading one runs no code."""

import io
import json
import os
import tokenize
import zipfile
from dataclasses import asdict
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import TypeAdapter

from corpora.errors import NliError
from corpora.files.destination import OutputKind, replacing
from nlitool.models.model import Model
from nlitool.systems.recipes.recipe import Recipe, check_recipe
from nlitool.systems.settings import Mistake
from nlitool.systems.system import BaseSystem

FORMAT = 2
HEADER = "header.npy"
AS_THEY_ARE = ("l1s", "background", "language", "corpora", "versions", "signature")
DAMAGE = (
    zipfile.BadZipFile,
    tokenize.TokenError,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    Mistake,
    RuntimeError,
    TypeError,
    ValueError,
)


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return HEADER in archive.namelist()
    except zipfile.BadZipFile:
        return False


MODEL = OutputKind("a model", _is_model)


def savable_system(recipe: Recipe) -> BaseSystem:
    if recipe.system.traits.runs_own_code:
        raise NliError(
            f"A model of {recipe.name} cannot be saved, since it needs your own code and a model "
            "file never names code to run. In Python, give what `train` returns to `predict`."
        )
    return recipe.system


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model that `load_model` and `predict` read."""
    header = {
        "nlitool_model": FORMAT,
        "recipe": {"name": model.recipe.name, "settings": model.recipe.settings()},
        **{name: getattr(model, name) for name in AS_THEY_ARE},
        "calibration": asdict(model.calibration),
        "profile": model.profile and asdict(model.profile),
        "fitted": savable_system(model.recipe).state_of(model.fitted),
    }
    with replacing(path, kind=MODEL) as temporary, zipfile.ZipFile(temporary, "w") as archive:

        def write(name: str, value: NDArray[Any] | bytes) -> None:
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                if isinstance(value, bytes):
                    member.write(value)
                else:
                    npy.write_array(member, value, allow_pickle=False)

        def encode(value: Any) -> Any:
            number = len(archive.filelist)
            if isinstance(value, np.ndarray):
                write(f"array{number}.npy", value)
                return {"kind": "array", "name": f"array{number}"}
            if isinstance(value, bytes):
                write(f"weights{number}.safetensors", value)
                return {"kind": "safetensors", "name": f"weights{number}"}
            return os.fspath(value)

        write(HEADER, np.frombuffer(json.dumps(header, default=encode).encode(), np.uint8))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `train` wrote."""
    try:
        header = _read_header(Path(path).expanduser())
        if header["nlitool_model"] > FORMAT:
            raise NliError(f"{path} was written by a later nlitool. Upgrade nlitool.")
        if header["nlitool_model"] == 1:
            header = _from_format_1(header["model"]["fields"])
        recipe = check_recipe(header["recipe"]["name"], header["recipe"]["settings"], str(path))
        fitted = savable_system(recipe).restore(header["fitted"], header["l1s"])
        model = TypeAdapter(Model).validate_python(header | {"recipe": recipe, "fitted": fitted})
        _check_arrays(model)
    except DAMAGE:
        raise NliError(
            f"{path} is not an nlitool model, or is damaged. Make one with `nlitool train`."
        ) from None
    return model


def _read_header(path: Path) -> Any:
    """The header, with the arrays in their places. Its memory is bounded by the file's size."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        is_odd = any(member.compress_type or member.header_offset < 0 for member in members)
        if is_odd or sum(member.file_size for member in members) > path.stat().st_size:
            raise ValueError("The members declare more than the file holds.")

        @cache
        def read(name: str) -> Any:
            content = archive.read(name)  # whole, so that its checksum is tested before it is used
            return _as_array(content) if name.endswith(".npy") else content

        def decode(value: dict[str, Any]) -> Any:
            suffix = {"array": "npy", "safetensors": "safetensors"}.get(value.get("kind", ""))
            return read(f"{value['name']}.{suffix}") if suffix else value

        return json.loads(read(HEADER).tobytes(), object_hook=decode)


def _as_array(content: bytes) -> NDArray[Any]:
    member = io.BytesIO(content)
    npy.read_magic(member)
    shape, is_fortran, dtype = npy.read_array_header_1_0(member)
    # An empty array takes no room, however long its other sides claim to be.
    if dtype.kind not in "biuf" or prod(filter(None, shape)) > max(len(content), 2**20):
        raise ValueError("An array declares more than its member holds.")
    values = np.frombuffer(content, dtype, offset=member.tell()).copy()
    return values.reshape(shape, order="F" if is_fortran else "C")


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    calibration = {"temperature": 1 / fields["sharpness"]}
    versions = {"parser": fields["parser"]} if fields["parser"] else {}
    return fields | {"calibration": calibration, "versions": versions}


def _check_arrays(model: Model) -> None:
    if model.background is not None and model.background.shape != (len(model.l1s),):
        raise ValueError("The background does not fit the L1s.")
    words = model.profile.common_words if model.profile else np.empty(0, np.uint64)
    if words.ndim != 1 or words.dtype != np.uint64:
        raise ValueError("The common words are not a list of keys.")
