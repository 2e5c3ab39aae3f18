import pytest

from worker.scrapes import LONGEST_WAIT_S, Scrapes


@pytest.mark.parametrize(
    ("scrapes_s", "now_s", "patience_s"),
    [
        ((), 100, 0),
        ((10, 90), 100, 0),  # a person looked
        ((0, 15, 30, 45), 500, 0),  # Prometheus has gone
        ((0, 5, 10, 15), 17, 13),
        ((0, 60, 120, 180), 181, LONGEST_WAIT_S),
    ],
)
def test_a_stop_waits_only_for_a_scrape_that_is_to_be_expected(scrapes_s, now_s, patience_s):
    scrapes = Scrapes(iter([*scrapes_s, now_s]).__next__)
    for _ in scrapes_s:
        scrapes.collect()
    assert scrapes.patience_s == patience_s
