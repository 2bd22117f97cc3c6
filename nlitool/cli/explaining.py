from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from corpora.errors import UsageError
from corpora.selection import Selection
from corpora.store.connection import Store
from nlitool.cli.learning_options import Method, MinTexts
from nlitool.cli.options import Db, Seed, shared_options
from nlitool.cli.output import Output, progress_bar
from nlitool.parallel import Workers

app = typer.Typer()


@app.command()
@shared_options
def explain(
    method: Method,
    selection: Selection,
    workers: Workers,
    output: Output,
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
    top: Annotated[int, Option(min=1, help="How many features to show for each L1.")] = 10,
    examples: Annotated[int, Option(min=0, help="How many examples to show for each feature.")] = 1,
    features: Annotated[
        str,
        Option(
            metavar="LIST",
            help="The feature groups to show. By default, all but character n-grams.",
        ),
    ] = "",
    min_texts: MinTexts = 30,
    seed: Seed = 0,
    db: Db = None,
) -> None:
    """Show the features that mark each L1, or that decided one text."""
    from corpora.files.text import read_text
    from nlitool.analysis.explanation import explaining
    from nlitool.models import training as models
    from nlitool.models.model_file import load_model

    if file and text is not None:
        raise UsageError("Give --text or --file, not both.")
    corpora, text = names or [], read_text(file) if file else text
    with progress_bar("Reading") as progress:
        if corpora and (Path(corpora[0]).is_file() or corpora[0].endswith(".model")):
            if method != Method():
                raise UsageError("A model has its own recipe. Leave out --recipe and --set.")
            model, corpora = load_model(corpora[0]), corpora[1:]
        else:
            with Store(db) as store:
                model = models.train(
                    store,
                    corpora,
                    selection,
                    recipe=method.recipe,
                    settings=method.settings,
                    min_texts=min_texts,
                    seed=seed,
                    workers=workers,
                    progress=progress,
                )
        if text is not None:
            output.show(explaining.explain_text(model, text, top=top, features=features))
            return
        with Store(db) as store:
            explanation = explaining.explain(
                store,
                model,
                corpora,
                selection,
                top=top,
                examples=examples,
                features=features,
                workers=workers,
                progress=progress,
            )
    output.show(explanation)
