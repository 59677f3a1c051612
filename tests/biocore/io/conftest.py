import pytest


@pytest.fixture
def facts():
    """Return a recording's names, type, rate and units."""

    def of(recording):
        names = list(recording.channel_names)
        return names, recording.signal_type, recording.sample_rate, list(recording.units)

    return of
