"""Texts of many genres and of no L1, on which a classifier is to favour no L1.

A word that is rare in the training corpus has a weight that is mostly chance. Where a new genre
uses that word in every text, the chance weights push all its texts towards the same L1s.

The texts of background.txt were written for nlitool by a language model, and have no labels. They
are opinion essays, academic prose, letters, stories, diaries, descriptions, forum posts and news.
"""

from functools import cache
from pathlib import Path

import numpy as np

from corpora.document import Document
from nlitool.systems.linear.rows import Floats, WeightedRows

PENALTY = 0.75
"""The ridge penalty of the correction, in units of a row's squared length."""


@cache
def bundled_background() -> list[Document]:
    paragraphs = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n\n")
    return [Document.create("", "", " ".join(text.split()), None) for text in paragraphs]


def correction(rows: WeightedRows, margins: Floats) -> Floats:
    """Small coefficients that give about these margins for these rows, by ridge regression.

    Subtracted from a classifier's, they correct each new text by how much it resembles the rows.
    """
    products = (rows.sparse @ rows.sparse.T).toarray() + rows.vectors @ rows.vectors.T
    penalty = PENALTY * (products.diagonal().mean() or 1)
    duals = np.linalg.solve(products + penalty * np.eye(len(products)), margins).astype(np.float32)
    coefficients: Floats = rows.sparse.T @ duals
    coefficients[rows.vector_features] = rows.vectors.T @ duals
    return coefficients
