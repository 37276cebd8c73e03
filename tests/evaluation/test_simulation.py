"""A short run of the simulation, with room for its own noise."""

import pytest

from benchmarks import simulation


@pytest.mark.parametrize(
    ("part", "effort"),
    [
        (simulation.coverage, 0.08),
        (simulation.alarms, 0.06),
        (simulation.equal_models, 0.04),
        (simulation.noise, 0.05),
    ],
)
def test_intervals_cover_and_alarms_are_rare(part, effort):
    outcomes = simulation.simulate(part, effort)
    assert outcomes and not [outcome for outcome in outcomes if not outcome.holds(standard_errors=2.5)]
