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
        (simulation.cluster_coverage, 0.1),
        (simulation.blind_spots, 0.02),
    ],
)
def test_intervals_cover_and_alarms_are_rare(part, effort):
    outcomes = simulation.simulate(part, effort)
    assert outcomes and not [outcome for outcome in outcomes if not outcome.holds(standard_errors=2.5)]


def test_only_a_column_that_moved_is_named():
    """One report of each kind is too few to judge alone, so the sound ones are counted together."""
    outcomes = simulation.simulate(simulation.column_changes, 0.01)
    assert [outcome.share for outcome in outcomes if outcome.target[0]] == [1]
    assert sum(outcome.share for outcome in outcomes if not outcome.target[0]) <= 1


def test_following_the_advice_pays_and_planted_faults_get_their_action():
    outcomes = simulation.simulate(simulation.advice, 0.075)
    for outcome in outcomes:
        assert outcome.holds(standard_errors=0 if "median" in outcome.check else 2.5), outcome
