from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nlitool
from corpora.errors import UsageError
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.learning_options import Method
from nlitool.cli.options import Db, Keywords, OptionsOf
from nlitool.cli.output import Output, progress_bar
from nlitool.parallel import Workers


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
