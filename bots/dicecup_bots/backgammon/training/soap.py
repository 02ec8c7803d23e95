"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of a layer's gradients.

A board's inputs are strongly correlated, which slows plain Adam down; and these layers are small enough to afford it.
"""

import numpy as np

from dicecup_bots.backgammon.network.encoding import Floats

MOMENTUM = 0.9
MEMORY = 0.99
STEPS_A_BASIS = 100
STEPS_A_COVARIANCE = 4


class Soap:
    """All of its state is arrays, so that a checkpoint is its `vars`."""

    def __init__(self, rows: int, columns: int) -> None:
        self.steps = np.zeros((), np.int64)
        self.mean, self.square = np.zeros((2, rows, columns), np.float32)  # in the eigenbasis
        self.left_covariance, self.left = np.zeros((rows, rows), np.float32), np.eye(rows, dtype=np.float32)
        self.right_covariance, self.right = np.zeros((columns, columns), np.float32), np.eye(columns, dtype=np.float32)

    def direction(self, gradient: Floats) -> Floats:
        steps = int(self.steps)
        if steps % STEPS_A_COVARIANCE == 0:
            self.left_covariance += 0.02 * (gradient @ gradient.T - self.left_covariance)
            self.right_covariance += 0.02 * (gradient.T @ gradient - self.right_covariance)
        if steps % STEPS_A_BASIS == 12:  # the first time, after a few gradients have been seen
            self._turn()
        self.steps += 1
        turned = self.left.T @ gradient @ self.right
        self.mean += (1 - MOMENTUM) * (turned - self.mean)
        self.square += (1 - MEMORY) * (turned * turned + 1e-24 - self.square)  # never so small as to be denormal
        correction = (1 - MEMORY ** (steps + 1)) ** 0.5 / (1 - MOMENTUM ** (steps + 1))
        step: Floats = self.left @ (correction * self.mean / (np.sqrt(self.square) + 1e-9)) @ self.right.T
        return step

    def _turn(self) -> None:
        left, right = (
            np.linalg.eigh(covariance.astype(np.float64))[1].astype(np.float32)
            for covariance in (self.left_covariance, self.right_covariance)
        )
        left_change, right_change = left.T @ self.left, self.right.T @ right
        self.mean = left_change @ self.mean @ right_change
        self.square = left_change**2 @ self.square @ right_change**2
        self.left, self.right = left, right
