"""The user's own system or scikit-learn estimator, given in Python or named by a recipe file."""

import hashlib
import json
import logging
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

from corpora.document import Document
from corpora.errors import NliError, suggestion
from nlitool.features.prepare import Preparation
from nlitool.systems.settings import Mistake, read_section
from nlitool.systems.sklearn import SklearnSystem
from nlitool.systems.system import (
    BaseFitted,
    BaseSystem,
    Fitted,
    Resources,
    Scores,
    System,
    Traits,
    checked_scores,
    share_work,
)

log = logging.getLogger("nlitool")

MODULE_NAME = "own_code"
LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class PythonSettings:
    """The `[python]` table of a recipe."""

    object: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    folder: str = "."
    """Where the code is looked for: beside the recipe file."""
    checksum: str = ""
    """Of the code and its system's identity. It is always worked out anew."""


@dataclass(frozen=True)
class OwnSystem(BaseSystem):
    """A user's `System` with the steps that it lacks. `python` is there if a recipe names it."""

    TABLES: ClassVar = ["python"]

    system: System
    python: PythonSettings | None = None

    @classmethod
    def from_tables(cls, tables: Mapping[str, Any], preparation: Preparation) -> Self:
        settings = read_section(tables, "python", PythonSettings)
        module, _, name = settings.object.rpartition(":")
        if not module or not name:
            raise Mistake('python.object must name a file and a thing in it: "mine.py:pipeline".')
        try:
            variables, source = _load(module, Path(settings.folder))
            if name not in variables:
                raise Mistake(f"{module} defines no {name!r}.{suggestion(name, variables)}")
            system = _made(variables[name], settings.arguments)
            identity = json.dumps(dict(system.identity()), sort_keys=True)
        except Mistake:
            raise
        except Exception as error:
            raise Mistake(f"{settings.object} cannot be loaded: {_explained(error)}") from None
        checksum = hashlib.sha256(source + identity.encode()).hexdigest()[:10]
        if settings.checksum not in ("", checksum):
            log.warning(f"{settings.object} is not the code that these settings were made with.")
        return cls(system, replace(settings, checksum=checksum))

    @property
    def traits(self) -> Traits:
        return Traits(
            needs_training=getattr(self.system, "needs_training", True),
            most_parallel_jobs=getattr(self.system, "most_parallel_jobs", None),
            runs_own_code=True,
        )

    def settings(self) -> Mapping[str, Any]:
        if self.python is None:
            return self.system.identity()
        python = {key: value for key, value in asdict(self.python).items() if key != "folder"}
        return {"system": "python", "python": python}

    @classmethod
    def share_work(
        cls,
        systems: Sequence[Self],
        training: Sequence[Document],
        tested: Sequence[Document],
        resources: Resources,
    ) -> list[Self]:
        with _explaining_errors(systems[0].python):
            shared = share_work([each.system for each in systems], training, tested, resources)
        return [replace(each, system=ready) for each, ready in zip(systems, shared, strict=True)]

    def fit(self, documents: Sequence[Document], l1s: Sequence[str], seed: int) -> "OwnFitted":
        with _explaining_errors(self.python):
            return OwnFitted(self.system.fit(documents, l1s, seed), len(l1s), self.python)


@dataclass(frozen=True)
class OwnFitted(BaseFitted):
    fitted: Fitted
    l1_count: int
    python: PythonSettings | None

    def scores(self, documents: Sequence[Document]) -> Scores:
        with _explaining_errors(self.python):
            return checked_scores(self.fitted.scores(documents), len(documents), self.l1_count)


def as_system(thing: Any) -> System | None:
    """A `System` as it is, or a scikit-learn classifier as one."""
    if isinstance(thing, type):
        return None
    if isinstance(thing, System):
        return thing
    is_estimator = all(hasattr(thing, method) for method in ("fit", "predict", "get_params"))
    return SklearnSystem(thing) if is_estimator else None


def _load(module: str, folder: Path) -> tuple[dict[str, Any], bytes]:
    """The variables and the source of a file or, failing that, of a module that Python can find."""
    path = (folder / Path(module.removesuffix(".py") + ".py").expanduser()).absolute()
    if path.is_file():
        source = path.read_bytes()
        return _run_file(path, source), source
    if module.endswith(".py"):
        raise Mistake(f"python.object names {path}, which is no file.")
    _search_also(folder.absolute())
    imported = import_module(module)
    file = getattr(imported, "__file__", None)
    return vars(imported), Path(file).read_bytes() if file else b""


@cache
def _run_file(path: Path, source: bytes) -> dict[str, Any]:
    """Once for all variants of a sweep, and anew when the file has changed."""
    _search_also(path.parent)
    return runpy.run_path(str(path), run_name=MODULE_NAME)


def _search_also(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _made(thing: Any, arguments: dict[str, Any]) -> System:
    """A function or class is called with the arguments, and an estimator is given them."""
    system = as_system(thing)
    if system is None and callable(thing):
        thing = thing(**arguments)
        system = as_system(thing)
    elif isinstance(system, SklearnSystem):
        from sklearn.base import clone

        system = SklearnSystem(clone(system.estimator).set_params(**arguments))
    elif system is not None and arguments:
        raise Mistake("python.arguments needs a function, a class or a scikit-learn estimator.")
    if system is None:
        raise Mistake(
            f"python.object gives a {type(thing).__name__}. It must give a System, which has the "
            "methods `identity` and `fit`, or a scikit-learn classifier of texts."
        )
    return system


@contextmanager
def _explaining_errors(python: PythonSettings | None) -> Iterator[None]:
    """A fault in the code that a recipe file names is bad input, and gets no traceback."""
    try:
        yield
    except Exception as error:
        if python is None or isinstance(error, NliError):
            raise
        raise NliError(f"The recipe's own code failed: {_explained(error)}") from error


def _explained(error: Exception) -> str:
    """The error, with the line of the user's file that led to it."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == MODULE_NAME
    ]
    message = str(error)[:LONGEST_MESSAGE]
    return f"{type(error).__name__}: {message}{places[-1] if places else ''}"
