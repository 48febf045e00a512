"""The two linear models of crates/fields, fitted to the lines of `medialens score --features`.

A weight is its prior times one common scale, plus a part that all groups of fields share, plus a
part for one group. Both parts are held near zero, so the prior stands where examples are few.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Array = NDArray[np.float64]
Inputs = dict[str, float]
# What is added to a prior, by the name of its input and its group, or "Any".
Weights = dict[tuple[str, str], float]

# About this share of labels is wrong, or follows from nothing that a feature sees. Without room for
# those, a few of them would flatten every weight.
NOISE = 0.03


@dataclass(frozen=True)
class Choice:
    """A field's candidates, of which at least one is right."""

    group: str
    candidates: list[Inputs]
    right: list[bool]
    weight: float


@dataclass(frozen=True)
class Outcome:
    """An answer, and whether it was right."""

    group: str
    signals: Inputs
    is_right: bool
    weight: float


@dataclass(frozen=True)
class Spread:
    """How far a weight is expected to lie from its prior: its shared part, and that of a group."""

    shared: float
    own: float


def fit_choice(examples: list[Choice], priors: Inputs, spread: Spread) -> Weights:
    """A softmax. A value that is printed twice is right in either place."""
    rows = [(it.group, inputs) for it in examples for inputs in it.candidates]
    sizes = np.array([len(it.candidates) for it in examples])
    starts = np.cumsum(sizes) - sizes
    is_right = np.concatenate([it.right for it in examples])
    weights = np.array([it.weight for it in examples])

    def softmax(scores: Array) -> tuple[Array, Array]:
        most = np.maximum.reduceat(scores, starts)
        shares = np.exp(scores - np.repeat(most, sizes))
        sums = np.add.reduceat(shares, starts)
        return shares / np.repeat(sums, sizes), most + np.log(sums)

    def loss(scores: Array) -> tuple[float, Array]:
        shares, whole = softmax(scores)
        right_shares, right = softmax(np.where(is_right, scores, -np.inf))
        share = np.exp(right - whole)
        slopes = np.repeat(weights * share / (share + NOISE), sizes) * (shares - right_shares)
        return float(weights @ -np.log(share + NOISE)), slopes

    return minimize(rows, priors, spread, loss, has_scale=True)


def fit_confidence(examples: list[Outcome], priors: Inputs, spread: Spread) -> Weights:
    """A logistic regression."""
    is_right = np.array([it.is_right for it in examples], dtype=float)
    weights = np.array([it.weight for it in examples])

    def loss(scores: Array) -> tuple[float, Array]:
        whole = np.logaddexp(0, scores)
        slopes = weights * (np.exp(scores - whole) - is_right)
        return float(weights @ (whole - is_right * scores)), slopes

    rows = [(it.group, it.signals) for it in examples]
    return minimize(rows, priors, spread, loss, has_scale=False)


def minimize(
    rows: list[tuple[str, Inputs]],
    priors: Inputs,
    spread: Spread,
    loss: Callable[[Array], tuple[float, Array]],
    has_scale: bool,
) -> Weights:
    """`loss` takes the score of each row, and gives its slope by each too."""
    keys = sorted(
        {(name, it) for group, inputs in rows for name in inputs for it in (group, "Any")}
    )
    column = {key: at for at, key in enumerate(keys)}
    entries = [
        (value, at, column[name, it])
        for at, (group, inputs) in enumerate(rows)
        for name, value in inputs.items()
        for it in (group, "Any")
    ]
    values, *places = zip(*entries, strict=True)
    matrix = sparse.csr_array((values, places), shape=(len(rows), len(keys)))
    by_priors = matrix @ np.array([priors[name] * (it == "Any") for name, it in keys])
    spreads = np.array([spread.shared if it == "Any" else spread.own for _, it in keys])

    # The unknowns are in units of their spreads. The last changes the scale of the priors.
    def objective(unknowns: Array) -> tuple[float, Array]:
        parts, scale = unknowns[:-1], has_scale * unknowns[-1] / 10
        value, slopes = loss((1 + scale) * by_priors + matrix @ (spreads * parts))
        slope = np.append(spreads * (matrix.T @ slopes), has_scale * (slopes @ by_priors) / 10)
        return value + float(unknowns @ unknowns) / 2, slope + unknowns

    found = optimize.minimize(objective, np.zeros(len(keys) + 1), jac=True, method="L-BFGS-B").x
    weights: Weights = {(name, "Any"): prior * found[-1] / 10 for name, prior in priors.items()}
    for key, part in zip(keys, spreads * found[:-1], strict=True):
        weights[key] = weights.get(key, 0) + part
    return weights


def lines(model: str, weights: Weights) -> list[str]:
    """Sorted and rounded, without the slight ones, so that fitting again gives a readable diff."""
    kept = sorted((key, it) for key, it in weights.items() if abs(it) >= 0.05)
    return [f"{model} {name} {group} {weight:.2f}" for (name, group), weight in kept]
