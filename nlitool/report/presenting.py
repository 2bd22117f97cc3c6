"""Finding what presents a result, and showing it as a data frame."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

from corpora.errors import NliError
from nlitool.report.table import plain_columns

if TYPE_CHECKING:
    from pandas import DataFrame

    from nlitool.result import Result


def presenter(result: "Result", form: str) -> Any:
    """The class `RunList` of the folder `evaluation` has `run_list_tables` in `tables/evaluation`.

    Going by name loads only the presenter that is needed, which keeps start-up short.
    """
    result_class = type(result)
    folder = result_class.__module__.split(".")[-2]
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", result_class.__name__).lower()
    return getattr(import_module(f"nlitool.report.tables.{folder}"), f"{name}_{form}", None)


def frame_of(result: "Result") -> "DataFrame":
    """The presenter's `_records` where it has them, and else the rows of its first table."""
    try:
        from pandas import DataFrame
    except ImportError as error:
        raise NliError("This needs pandas. Install nlitool with its extra `pandas`.") from error
    if records := presenter(result, "records"):
        return DataFrame(records(result))
    if not (tables := result.tables()):
        return DataFrame()
    titles, columns = zip(*plain_columns(tables[0].columns, tables[0].rows), strict=True)
    names = [re.sub(r"\W+", "_", title.lower().replace("%", " percent")) for title in titles]
    return DataFrame(list(zip(*columns, strict=True)), columns=[name.strip("_") for name in names])
