"""Options, declared once for the library and the command line.

An option is a public function's keyword, or a dataclass's field, that is annotated with `Option`.
A message names it as Python spells it, between backticks and with an equals sign: `min_texts=`,
`adapt=True` or `prior="uniform"`. The command line shows that as its flag.
"""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeVar, get_args

from corpora.errors import UsageError, suggestion

Checked = TypeVar("Checked", bound=Callable[..., Any])


@dataclass(frozen=True, repr=False)
class Option:
    """How the command line offers a keyword or field.

    Attributes:
        group: The heading that it stands under in the help.
        flags: Its spellings, where those are not the field's name.
        typed_as: The type that the command line reads, where the field takes more than that.
        parse: Turns what the command line has read into the value.
    """

    help: str
    metavar: str | None = None
    group: str | None = None
    flags: tuple[str, ...] = ()
    typed_as: Any = None
    minimum: float | None = None
    maximum: float | None = None
    parse: Callable[[Any], Any] = lambda typed: typed

    def __repr__(self) -> str:
        return (
            "Option"  # Python's `help` shows this in a signature, and the docstring has the rest.
        )


Seed = Annotated[int, Option("The seed of every random choice.", minimum=0)]


class Declared(NamedTuple):
    name: str
    kind: Any
    default: Any
    option: Option


def declared_options(call: Callable[..., Any]) -> list[Declared]:
    """The options among a function's parameters or a dataclass's fields."""
    declared = []
    for name, parameter in inspect.signature(call).parameters.items():
        match get_args(parameter.annotation):
            case kind, Option() as option:
                declared.append(Declared(name, kind, parameter.default, option))
    return declared


def takes_options(group: Callable[..., Any]) -> Callable[[Checked], Checked]:
    """List a group's options in the docstring of a call that takes them as keywords."""

    def documented(call: Checked) -> Checked:
        if lines := [f"    {each.name}: {each.option.help}" for each in declared_options(group)]:
            call.__doc__ = "\n".join([inspect.cleandoc(call.__doc__ or ""), "", "Options:", *lines])
        return call

    return documented


def documents_options(call: Checked) -> Checked:
    """List the options of a function or a dataclass in its own docstring."""
    return takes_options(call)(call)


class UnknownOption(UsageError, TypeError):
    """A keyword that a call does not take."""


def check_keywords(call: str, given: Iterable[str], known: Collection[str]) -> None:
    for keyword in given:
        if keyword not in known:
            raise UnknownOption(
                f"{call} has no option {keyword!r}.{suggestion(keyword, known)} "
                f"Its options are: {', '.join(known)}."
            )


def _check_range(name: str, value: object, option: Option) -> None:
    if not isinstance(value, int | float):
        return
    if option.minimum is not None and value < option.minimum:
        raise UsageError(f"`{name}=` must be at least {option.minimum:,}.")
    if option.maximum is not None and value > option.maximum:
        raise UsageError(f"`{name}=` must be at most {option.maximum:,}.")


def checks_keywords(target: Checked) -> Checked:
    """Make a function or a class refuse a misspelt keyword, or an option outside its range."""
    function = target.__init__ if isinstance(target, type) else target  # type: ignore[misc]
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return target
    known = [name for name in parameters if name != "self"]
    declared = declared_options(function)

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        check_keywords(target.__name__, keywords, known)
        given = dict(zip(parameters, arguments, strict=False)) | keywords
        for each in declared:
            _check_range(each.name, given.get(each.name), each.option)
        return function(*arguments, **keywords)

    if isinstance(target, type):
        target.__init__ = checked  # type: ignore[misc]
        return target
    return checked  # type: ignore[return-value]
