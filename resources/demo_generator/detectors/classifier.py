"""A network with one small hidden layer that turns a region's measurements into class probabilities."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array, Rng

HIDDEN_UNITS = 16
STEPS = 1500
WEIGHT_DECAY = 2e-3


@dataclass
class Classifier:
    mean: Array
    spread: Array
    hidden: Array
    output: Array

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def fit(cls, measurements: Array, targets: Array, rng: Rng) -> "Classifier":
        """Minimize cross-entropy by gradient descent with momentum. Each row of `targets` sums to 1."""
        model = cls(
            mean=measurements.mean(axis=0),
            spread=measurements.std(axis=0) + 1e-6,
            hidden=rng.normal(0, 0.2, (measurements.shape[1] + 1, HIDDEN_UNITS)),
            output=rng.normal(0, 0.2, (HIDDEN_UNITS + 1, targets.shape[1])),
        )
        hidden_speed, output_speed = np.zeros_like(model.hidden), np.zeros_like(model.output)
        for _ in range(STEPS):
            inputs, units, probabilities = model._forward(measurements)
            error = (probabilities - targets) / len(targets)
            unit_error = (error @ model.output.T * (1 - units**2))[:, :-1]
            hidden_speed = 0.9 * hidden_speed + inputs.T @ unit_error + WEIGHT_DECAY * model.hidden
            output_speed = 0.9 * output_speed + units.T @ error + WEIGHT_DECAY * model.output
            model.hidden -= 0.2 * hidden_speed
            model.output -= 0.2 * output_speed
        return model

    def probabilities(self, measurements: Array) -> Array:
        return self._forward(measurements)[-1]

    def _forward(self, measurements: Array) -> tuple[Array, Array, Array]:
        inputs = _with_bias((measurements - self.mean) / self.spread)
        units = _with_bias(np.tanh(inputs @ self.hidden))
        odds = np.exp(units @ self.output)
        return inputs, units, odds / odds.sum(axis=1, keepdims=True)


def _with_bias(rows: Array) -> Array:
    return np.column_stack([rows, np.ones(len(rows))])
