import pytest

from arena.league.report.charts import Axis

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("least", "most", "labels"),
    [(-1, 1, "-1 -0.5 0 0.5 1"), (0, 6, "0 1 2 3 4 5 6"), (-250_273, 92_059, "-200k -100k 0"), (-1, 7e9, "0 2G 4G 6G")],
)
def test_an_axis_has_round_labels(least, most, labels):
    assert [text for _, text in Axis(least, most, 0, 100).ticks()] == labels.split()


def test_each_label_is_at_its_amount():
    assert Axis(least=-10, most=30, start=200, end=0).ticks()[:3] == [(200, "-10"), (150, "0"), (100, "10")]
