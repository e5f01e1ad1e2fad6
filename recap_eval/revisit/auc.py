"""How well features tell right replies from wrong ones, on clusters that the classifier has not seen."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from recap_eval.stats.intervals import Floats, Z
from recap_eval.types import Metric

FOLDS = 5
RESAMPLES = 1000
# A resample has a weight for each reply, so only this many are held.
RESAMPLES_AT_ONCE = 50


def held_out_auc(
    features: Mapping[str, ArrayLike], correct: Sequence[bool], clusters: Sequence[str], seed: int
) -> dict[str, Floats]:
    """For each set of features, [replies, columns], the AUC and then its values in resamples of the clusters.

    All sets share their folds and resamples, so their differences are paired. The result is empty unless right
    and wrong replies each come from at least five clusters.
    """
    labels, groups = np.asarray(correct, dtype=bool), np.unique(clusters, return_inverse=True)[1]
    if min(len(set(groups[labels])), len(set(groups[~labels]))) < FOLDS:
        return {}
    folds = list(StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed % 2**32).split(labels, labels, groups))
    scores = {name: _scores(np.asarray(each), labels, folds) for name, each in features.items()}
    blocks = [[_auc(each, labels, weights) for each in scores.values()] for weights in _weights(groups, seed)]
    return dict(zip(scores, np.hstack(blocks), strict=True))


def summarise(values: Floats, correct: Sequence[bool], *, lowest: float = 0.0) -> Metric:
    """From a value followed by its resamples."""
    # Each reply is scored and also trains the classifier that scores the others. Resampling sees only the first
    # half of that variance. And a perfect sample may have missed a reply of the rarer kind that ranks at random.
    rarer = min(sum(correct), len(correct) - sum(correct))
    value, reach = float(values[0]), Z * float(np.sqrt(2 * np.nanvar(values[1:]) + (0.5 / rarer) ** 2))
    return Metric(value, max(lowest, value - reach), min(1.0, value + reach), len(correct))


def _weights(groups: NDArray[np.intp], seed: int) -> Iterator[Floats]:
    """Blocks of [samples, replies]: the replies as they are, and then how often each resample draws them."""
    count, random = groups.max() + 1, np.random.default_rng(seed)
    yield np.ones((1, len(groups)))
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        yield random.multinomial(count, np.full(count, 1 / count), RESAMPLES_AT_ONCE)[:, groups].astype(float)


def _scores(features: Floats, labels: NDArray[np.bool_], folds: Sequence[Sequence[NDArray[np.intp]]]) -> Floats:
    scores = np.zeros(len(labels))
    for seen, unseen in folds:
        # Balanced, or the folds' different shares of right replies would pull the pooled AUC under a half.
        classifier = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
        if len(unseen) and len(set(labels[seen])) == 2:
            scores[unseen] = classifier.fit(features[seen], labels[seen]).decision_function(features[unseen])
    return scores.round(9)


def _auc(scores: Floats, labels: NDArray[np.bool_], weights: Floats) -> Floats:
    """For each row of weights. A tie counts a half."""
    order = np.argsort(scores)
    starts = np.unique(scores[order], return_index=True)[1]
    right, wrong = (np.add.reduceat((weights * each)[:, order], starts, axis=1) for each in (labels, ~labels))
    with np.errstate(invalid="ignore"):
        return np.asarray((right * (wrong.cumsum(1) - wrong / 2)).sum(1) / (right.sum(1) * wrong.sum(1)))
