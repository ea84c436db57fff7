"""Runs contenders on trials."""

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from sklearn.exceptions import ConvergenceWarning

from benchmarks.means.problem import Contender, Fit, Trial
from inlier import InlierError, InlierWarning


class Outcome(NamedTuple):
    """The error is infinite if the method refused, or found nothing."""

    error: float
    entries: int
    has_doubts: bool


def run_once(fit: Fit, trial: Trial, answers: int | None) -> Outcome:
    """Judge the first `answers` estimates, or all of them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InlierWarning)
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            estimates = fit(trial.problem)[:answers]
        except InlierError:
            estimates = trial.problem.X[:0]
    unexpected = [warning for warning in caught if warning.category is not InlierWarning]
    for warning in unexpected:
        warnings.showwarning(warning.message, warning.category, warning.filename, warning.lineno)
    error = trial.error(estimates) if len(estimates) else math.inf
    return Outcome(error, len(estimates), has_doubts=len(unexpected) < len(caught))


def run_all(fit: Fit, trials: Sequence[Trial], answers: int | None) -> Outcome:
    """The worst trial's outcome."""
    return max((run_once(fit, trial, answers) for trial in trials), key=lambda outcome: outcome.error)


def at_best_setting(contender: Contender, trials: Sequence[Trial], answers: int | None) -> Outcome:
    """The truth chooses the setting, so that no peer loses for want of tuning."""
    return min((run_all(fit, trials, answers) for fit in contender.settings), key=lambda outcome: outcome.error)
