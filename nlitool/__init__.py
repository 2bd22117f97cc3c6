"""Native language identification across corpora. The public names are in `__init__.pyi`."""

from types import FunctionType

import lazy_loader

from corpora.options import checks_keywords, documents_options

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    public = _load(name)
    if isinstance(public, FunctionType):
        public = documents_options(checks_keywords(public))
    globals()[name] = public
    return public
