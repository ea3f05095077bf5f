"""Which question a table of labels answers."""

import pandas as pd
import pytest

from calibrate.data.options import read_options
from calibrate.data.schema.dataset import read_dataset


@pytest.mark.parametrize(
    ("headers", "criterion"),
    [
        (["Faithful"], "faithful"),
        (["忠实"], "忠实"),
        (["faithful_1", "faithful_2"], "faithful"),
        (["human_label"], "label"),
        (["rater_1", "rater_2"], "label"),
        (["ann", "bo"], "label"),
    ],
)
def test_unrecorded_the_criterion_is_the_name_of_the_label_column(headers, criterion):
    table = pd.DataFrame({"id": ["a", "b"], **{name: ["pass", "fail"] for name in headers}})
    options = read_options(columns={"label": ",".join(headers)})
    assert read_dataset(table, options=options).criterion == criterion
