import time
from email.utils import formatdate

import pytest

from shortlist.client import Retries

NOW = 1_800_000_000


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("1.5", 1.5), (formatdate(NOW + 30, usegmt=True), 30), ("soon", 0), ("inf", 0)],
)
def test_the_client_waits_as_long_as_any_form_of_retry_after_asks(monkeypatch, header, seconds):
    monkeypatch.setattr(time, "time", lambda: NOW)
    pauses = []

    Retries(first_pause=0, sleep=pauses.append).pause(1, header)

    assert pauses == [seconds]
