"""The report: accuracy on simulated rows and on digits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchmarks import markdown
from benchmarks.means import cases, contenders, digits
from benchmarks.means.measure import Outcome, at_best_setting
from benchmarks.means.problem import Contender, Trial

LEGEND = """\
Each cell is the worst of its trials. A method with several settings is shown at its best one for that case, as judged
by the truth. In brackets is the list's length; `?` means that inlier voiced a doubt, and `none` that a method gave no
answer. Cases marked `*` are designed against inlier. Below, k is 1 / share, rounded up."""


class Sizes(NamedTuple):
    """The (rows, columns) of the accuracy tables, and the trials in each cell."""

    judged: tuple[int, int]
    seeds: int


class Job(NamedTuple):
    """Who competes at what, and how many of a contender's estimates count (None for all)."""

    title: str
    contenders: Sequence[Contender]
    answers: int | None
    judged: Sequence[cases.Case]


FULL = Sizes(judged=(6000, 40), seeds=3)
QUICK = Sizes(judged=(600, 8), seeds=1)

LISTING = Job("A good minority", contenders.FOR_LISTS, None, cases.GOOD_MINORITY)
AVERAGING = Job("A good majority", contenders.FOR_ONE_MEAN, 1, cases.GOOD_MAJORITY)


def report(*, quick: bool) -> Iterator[str]:
    sizes = QUICK if quick else FULL
    yield "# Means"
    yield LEGEND
    yield markdown.table(["method", "how it is run"], ([each.name, each.description] for each in contenders.ALL))
    for job in (LISTING, AVERAGING):
        yield f"## {job.title}"
        yield from _on_simulated_rows(job, sizes)
        yield from _on_digits(job, _digit_cases(job, sizes.seeds))


def _on_simulated_rows(job: Job, sizes: Sizes) -> Iterator[str]:
    n, d = sizes.judged
    judged = "largest group's mean" if job.answers else "nearest entry"
    yield f"Error of the {judged} over the oracle's, on {n:,} x {d} rows, with {sizes.seeds} seed(s):"
    yield _accuracy_table(job, ((case.name, _draw(case, n, d, sizes.seeds)) for case in job.judged))


def _digit_cases(job: Job, seeds: int) -> dict[str, list[Trial]]:
    if job is LISTING:
        return {
            "all digits, no junk": [digits.all_digits(0, seed) for seed in range(seeds)],
            "all digits, in twice as much junk": [digits.all_digits(2, seed) for seed in range(seeds)],
            "the same, less junk out of range": [digits.all_digits(2, seed, in_range=True) for seed in range(seeds)],
        }
    return {
        "each digit, clean": [digits.one_digit(digit) for digit in range(10)],
        "each digit, with junk": [digits.one_digit(digit, junk=0.5) for digit in range(10)],
        "each digit, with other digits": [digits.one_digit(digit, mislabelled=0.25) for digit in range(10)],
    }


def _on_digits(job: Job, named_trials: dict[str, list[Trial]]) -> Iterator[str]:
    yield "Error on handwritten digits (E. Alpaydin and C. Kaynak, UCI), in units of a digit's top standard deviation:"
    yield _accuracy_table(job, named_trials.items())


def _accuracy_table(job: Job, named_trials: Iterable[tuple[str, list[Trial]]]) -> str:
    rows = []
    for name, trials in named_trials:
        cells = (_cell(at_best_setting(contender, trials, job.answers), job) for contender in job.contenders)
        rows.append([name, f"{trials[0].problem.share:.0%}", *cells])
    return markdown.table(["case", "good", *(contender.name for contender in job.contenders)], rows)


def _draw(case: cases.Case, n: int, d: int, seeds: int) -> list[Trial]:
    return [case.draw(n, d, seed) for seed in range(seeds)]


def _cell(outcome: Outcome, job: Job) -> str:
    if math.isinf(outcome.error):
        return "none"
    error = f"{outcome.error:.2f}" if outcome.error < 100 else f"{outcome.error:,.0f}"
    return error + ("" if job.answers else f" ({outcome.entries})") + ("?" if outcome.has_doubts else "")
