"""Fits the phrases' weights: a linear SVM on whole essays, in which rare phrases count for more."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats
from sklearn.svm import LinearSVC

from vedette.essay.phrases import BLOCK_PIECES, phrases_in
from vedette.essay.windows import Speller
from vedette.training.metrics import Scores
from vedette.training.recipes.essay.essays import Essay
from vedette.training.recipes.essay.examples import draw_weights

_ROWS = 524_287
_COST = 0.014
_LONG_ESSAY_PIECES = 1024
"""Evidence grows as the root of an essay's length, up to here."""
_FOLDS = 4
_MOST_EMPHASIS = 10


class PhraseFit:
    """The essays as rows of phrases, ready to fit."""

    def __init__(self, essays: Sequence[Essay], speller: Speller) -> None:
        spelled = [speller.spell(essay.words).ids for essay in essays]
        found = [
            np.concatenate([np.unique(rows) for _, rows in phrases_in(pieces, _ROWS)])
            for pieces in spelled
        ]
        ends = np.cumsum([0, *map(len, found)], dtype=np.int32)
        columns = np.concatenate(found, dtype=np.int32)
        counts = sparse.csr_array((np.ones(ends[-1]), columns, ends), (len(essays), _ROWS))
        counts.sum_duplicates()
        holders = np.bincount(counts.indices, minlength=_ROWS)
        self._rarity = np.log((1 + len(essays)) / (1 + holders))
        lengths = np.array([len(pieces) for pieces in spelled])
        scales = np.sqrt(np.minimum(lengths, _LONG_ESSAY_PIECES)) / lengths
        counts.data *= self._rarity[counts.indices] * np.repeat(scales, np.diff(counts.indptr))
        self._table = counts
        self._machine = np.array([essay.machine for essay in essays])
        shares = np.array(draw_weights(essays))
        self._shares = shares / shares.mean()

    def weights(self) -> Scores:
        """For `phrase_logits`. Over one full block, their mean is the SVM's margin."""
        svm = self._fit(np.full(len(self._machine), True))
        weights: Scores = svm.coef_[0] * self._rarity * np.sqrt(BLOCK_PIECES)
        return weights

    def difficulty(self) -> list[float]:
        """From 1 to 10 for each essay, by how hard a fit to other essays finds it."""
        sides = (self._machine, ~self._machine)
        folds, margins, ranks = np.empty((3, len(self._machine)))
        for rows in sides:
            folds[rows] = np.arange(rows.sum()) % _FOLDS
        if min(rows.sum() for rows in sides) < _FOLDS:
            return [1.0] * len(folds)
        for fold in range(_FOLDS):
            held = folds == fold
            margins[held] = self._fit(~held).decision_function(self._table[held])
        for rows, sign in zip(sides, (-1, 1), strict=True):
            ranks[rows] = stats.rankdata(sign * margins[rows]) / rows.sum()
        return list(1 + (_MOST_EMPHASIS - 1) * ranks**2)

    def _fit(self, rows: NDArray[np.bool_]) -> LinearSVC:
        svm = LinearSVC(C=_COST, dual=True, tol=1e-2, fit_intercept=False, random_state=0)
        return svm.fit(self._table[rows], self._machine[rows], self._shares[rows])
