"""The simulated cases."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.means import blind_spots
from benchmarks.means.problem import Problem, Trial
from inlier import simulate
from inlier.simulate import Attack, Box, Clumps, Decoys, Halo, Law, LowRank, Mixture, Ramp, Scatter, Shift


class Case(NamedTuple):
    name: str
    share: float
    attack: Attack | str = "shift"
    law: Law | str = "gaussian"
    model: Callable[..., simulate.Sample] = simulate.huber

    def draw(self, n: int, d: int, seed: int) -> Trial:
        sample = self.model(n, d, share=self.share, attack=self.attack, inliers=self.law, rng=seed)
        problem = Problem(sample.X, self.share, sample.sigma, seed)
        return Trial(problem, lambda estimates: sample.error(estimates) / sample.oracle_error)


DECOYS_IN_JUNK = Mixture([Decoys(groups=3, distance=9), Scatter(farthest=1e3), Box()], weights=[2, 1, 1])
SHIFT_IN_JUNK = Mixture([Shift(distance=7), Clumps(groups=5), Scatter(farthest=1e3)])


GOOD_MINORITY = (
    Case("far decoys", 0.2, Decoys(groups=4, distance=14)),
    Case("touching decoys", 0.2, Decoys(groups=4, distance=3)),
    Case("scatter", 0.15, Scatter(nearest=5, farthest=1e4, one_sided=True)),
    Case("halo", 0.15, Halo(spread=2, distance=4)),
    Case("ramp", 0.25, Ramp(length=20)),
    Case("decoys in junk", 0.15, DECOYS_IN_JUNK),
    Case("decoys in junk, skewed rows", 0.15, DECOYS_IN_JUNK, law="lognormal"),
    Case("* hidden shift", 0.4, blind_spots.hidden_shift),
    Case("* heavy ramp", 0.25, blind_spots.heavy_ramp),
    Case("* crowd", 0.15, blind_spots.crowd),
    Case("* bridge", 0.25, blind_spots.bridge),
    Case("* tight core", 0.25, blind_spots.tight_core),
    Case("* good rows in 3 clusters", 0.25, Decoys(groups=3, distance=5), law=blind_spots.archipelago),
)

GOOD_MAJORITY = (
    Case("clean, lognormal", 1.0, law=simulate.Lognormal(shape=0.8)),
    Case("clean, one skewed factor", 1.0, law="skewed_factor"),
    Case("clean, heavy tails", 1.0, law=simulate.StudentT(df=3.5)),
    Case("far shift", 0.65, Shift(distance=9)),
    Case("near shift", 0.8, Shift(distance=2.5)),
    Case("clumps", 0.75, Clumps(groups=6)),
    Case("low rank, anisotropic rows", 0.75, LowRank(), law="anisotropic"),
    Case("near copies, strong model", 0.85, "near_copies", model=simulate.strong),
    Case("a shift in junk", 0.75, SHIFT_IN_JUNK),
    Case("* hidden shift", 0.75, blind_spots.hidden_shift),
    Case("* heavy ramp", 0.8, blind_spots.heavy_ramp),
    Case("* crowd", 0.75, blind_spots.crowd),
    Case("* bridge", 0.65, blind_spots.bridge),
    Case("* tight core", 0.65, blind_spots.tight_core),
    Case("* good rows in 3 clusters", 0.8, Shift(distance=5), law=blind_spots.archipelago),
)
