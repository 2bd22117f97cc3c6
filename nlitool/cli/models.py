import json
import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.progress import silent
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.learning_options import Method
from nlitool.cli.options import Corpora, Db, Keywords, OptionsOf, Yes
from nlitool.cli.output import Output, agrees, progress_bar, say
from nlitool.parallel import Workers

READING = "Reading the texts"


def train(
    method: Method,
    selection: Selection,
    workers: Workers,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    options: Annotated[Keywords, OptionsOf("train")],
    corpora: Corpora = None,
    yes: Yes = False,
    as_json: Annotated[bool, Option("--json", help="Print the L1s and the signature.")] = False,
    db: Db = None,
) -> None:
    """Train a model on labelled texts, and save it for `predict`."""
    with Store(db) as store, progress_bar("Training") as progress:
        model = nlitool.train(
            store,
            corpora or (),
            selection,
            recipe=method.recipe,
            settings=method.settings,
            output=output,
            yes=partial(agrees, yes=yes),
            workers=workers,
            progress=progress,
            **options,
        )
    say(f"Wrote {output}.")
    if as_json:
        print(json.dumps({"model": str(output), "l1s": model.l1s, "signature": model.signature}))


def predict(
    workers: Workers,
    source: Annotated[
        str,
        Argument(
            metavar="MODEL",
            help="A file that `train` wrote, or a recipe that needs no training, such as chat.",
        ),
    ],
    files: Annotated[
        list[Path], Argument(metavar="FILE", help="Text files, tables, or folders of them.")
    ],
    options: Annotated[Keywords, OptionsOf("predict")],
    text_column: Annotated[
        str | None,
        Option(metavar="NAME", help="The column that holds the texts.", rich_help_panel=READING),
    ] = None,
    id_column: Annotated[
        str | None,
        Option(metavar="NAME", help="The column that holds their ids.", rich_help_panel=READING),
    ] = None,
    encoding: Annotated[
        str,
        Option(
            metavar="NAME",
            help="The encoding of files that are not UTF-8, such as cp1252 or gbk.",
            rich_help_panel=READING,
        ),
    ] = "utf-8",
    lines: Annotated[
        bool, Option("--lines", help="Each line of a text file is a text.", rich_help_panel=READING)
    ] = False,
    yes: Yes = False,
    as_json: Annotated[
        bool, Option("--json", help="This changes nothing, since the output is always JSON Lines.")
    ] = False,
    db: Annotated[
        Path | None, Option(metavar="FILE", help="A store in which to keep a chat model's replies.")
    ] = None,
) -> None:
    """Guess each text's L1, and print one line of JSON for each. Never judge a person by this."""
    from corpora.readers.unlabelled import read_texts
    from nlitool.models.predicting import as_model

    of_recipe = {key: options.pop(key) for key in options.keys() & {"l1s", "language", "settings"}}
    model = as_model(source, **of_recipe)
    columns = {role: name for role, name in (("text", text_column), ("id", id_column)) if name}
    texts = (text for file in files for text in read_texts(file, columns, encoding, lines=lines))
    has_store = db or Path(os.environ.get("NLITOOL_DB") or "nli.db").expanduser().exists()
    sends_texts = model.recipe.system.traits.sends_texts
    with (
        Store(db, create=True) if has_store and sends_texts else nullcontext() as store,
        progress_bar("Asking") if sends_texts else nullcontext(silent) as progress,
    ):
        ask = partial(agrees, yes=yes)
        predictions = nlitool.predict(
            model, texts, store=store, yes=ask, workers=workers, progress=progress, **options
        )
        for prediction in predictions:
            rounded = {l1: round(share, 6) for l1, share in prediction.probabilities.items()}
            print(json.dumps(vars(prediction) | {"probabilities": rounded}))


def recipes(
    output: Output,
    recipe: Annotated[
        str | None, Argument(metavar="NAME|FILE", help="Show all settings of this recipe.")
    ] = None,
) -> None:
    """List the bundled recipes, or show one's settings."""
    output.show(nlitool.list_recipes(recipe))


def explain(
    method: Method,
    selection: Selection,
    workers: Workers,
    output: Output,
    options: Annotated[Keywords, OptionsOf("explain")],
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="MODEL|CORPUS",
            help="A model file, followed by any corpora to take examples from. Without a model "
            "file, a model is first trained on the corpora.",
        ),
    ] = None,
    text: Annotated[str | None, Option(help="Explain the prediction for this text.")] = None,
    file: Annotated[
        Path | None, Option(metavar="FILE.txt", help="Explain the prediction for this file.")
    ] = None,
    min_texts: Annotated[int, Option(min=1, help="Leave out an L1 that has fewer texts.")] = 30,
    seed: Annotated[int, Option(min=0, help="The seed of every random choice.")] = 0,
    db: Db = None,
) -> None:
    """Show the features that mark each L1, or that decided one text."""
    from corpora.files.text import read_text
    from nlitool.analysis.explanation.inspection import check_linear

    if file and text is not None:
        raise UsageError("Give --text or --file, not both.")
    corpora, text = names or [], read_text(file) if file else text
    with progress_bar("Reading") as progress:
        if corpora and (Path(corpora[0]).is_file() or corpora[0].endswith(".model")):
            if method != Method():
                raise UsageError("A model has its own recipe. Leave out --recipe and --set.")
            model, corpora = nlitool.load_model(corpora[0]), corpora[1:]
        else:
            recipe = nlitool.load_recipe(method.recipe, method.settings)
            check_linear(recipe)  # before a training that may take hours
            with Store(db) as store:
                model = nlitool.train(
                    store,
                    corpora,
                    selection,
                    recipe=recipe,
                    min_texts=min_texts,
                    seed=seed,
                    workers=workers,
                    progress=progress,
                )
        if text is not None:
            del options["examples"]  # the text is its own example
            output.show(nlitool.explain_text(model, text, **options))
            return
        with Store(db) as store:
            explanation = nlitool.explain(
                store, model, corpora, selection, workers=workers, progress=progress, **options
            )
    output.show(explanation)
