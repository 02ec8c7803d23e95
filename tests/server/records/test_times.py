import pytest

from dicecup_protocol import DicecupError
from dicecup_server.records.times import read_time


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-03-01", "2027-03-01T23:59:59"),
        ("20270301", "2027-03-01T23:59:59"),
        ("2027-03-01+01:00", "2027-03-01T23:59:59+01:00"),
        ("2027-03-01 -05:00", "2027-03-01T23:59:59-05:00"),
        ("2027-03-01 utc", "2027-03-01T23:59:59+00:00"),
        (" 2027-03-01 09:30 ", "2027-03-01T09:30:00"),
        ("2027-03-01 09:30 +01:00", "2027-03-01T09:30:00+01:00"),
        ("2027-03-01T09:30z", "2027-03-01T09:30:00+00:00"),
    ],
)
def test_a_day_alone_means_its_end_in_any_zone(text, moment):
    assert read_time(text).isoformat() == moment


def test_another_order_is_refused():
    with pytest.raises(DicecupError, match="'03/04/2027' is not a time"):
        read_time("03/04/2027")
