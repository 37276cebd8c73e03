import pytest

import reportgen
from tests.samples import predictions


@pytest.fixture(scope="session")
def two_models():
    return reportgen.evaluate(
        predictions(), actual="y", score=["a", "b"], by="region", cost="fp=10,fn=180", as_of="2026-03-02"
    )
