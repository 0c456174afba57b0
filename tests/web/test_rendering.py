from shortlist.web.links import is_loopback
from shortlist.web.rendering import duration, number, percent


def test_links_that_open_on_one_machine_only_are_recognised():
    own = ["localhost:8000", "app.localhost", "127.0.0.2", "[::1]:80", "0.0.0.0"]
    others = ["192.168.1.20:8000", "localhost.example.org", "[2001:db8::1]"]

    assert [host for host in own + others if is_loopback(f"http://{host}/join/A")] == own


def test_figures_read_naturally_and_are_never_rounded_to_certainty():
    assert [percent(share) for share in (0, 0.004, 0.5, 0.996, 1)] == [
        *("0%", "<1%", "50%", ">99%", "100%")
    ]
    assert [duration(seconds) for seconds in (0, 59.7, 3600, 5400, 3 * 86400)] == [
        *("0 s", "1 min", "1 h", "1 h 30 min", "3 days")
    ]
    assert [number(12345), number(-0.001, 2)] == ["12,345", "0.00"]
