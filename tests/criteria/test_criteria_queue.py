"""One labelling queue for several criteria."""

import numpy as np
import pandas as pd

import calibrate
from calibrate._plan.from_study import study_setting
from calibrate.design.shared_strata import shared_strata
from calibrate.design.strata import stratify
from tests.criteria.criteria_labs import LOW_BAR, label, sheet, write_lab

NAMES = ["faithful", "relevant"]


def test_the_rare_verdicts_of_every_criterion_are_labelled_more_densely():
    fails = np.random.default_rng(0).random((3, 3000)) < 0.04

    def own(failed, least=0.9):
        return stratify([1 - failed], task="binary", min_agreement=least, size=200)

    shared = shared_strata([*map(own, fails)], 200)
    rate = (3000 * shared.allocation / shared.sizes)[shared.of_item]
    assert min(rate[each].min() for each in fails) > 1.5 > 1 > rate[~fails.any(axis=0)].max()
    assert shared_strata([own(fails[0]), own(fails[1], 0.7)], 200).fallback == "low_agreement"


def test_one_queue_serves_each_criterion_and_a_certificate_outlasts_its_later_looks(tmp_path):
    study = write_lab(
        tmp_path,
        sheet(200, []),
        [{"recorded": "verdicts.csv", "name": "j"}],
        NAMES,
        labels="labels.csv",
        sampling={"size": 40},
        policy=LOW_BAR | {"min_agreement": 0.8},
    )
    said = [{"id": f"s{n}", **{name: label(n, name) for name in NAMES}} for n in range(200)]
    pd.DataFrame(said).to_csv(tmp_path / "verdicts.csv", index=False)
    rows = []

    def label_next(wrong):
        """`wrong` says on how many of the batch people differ from the judge."""
        batch = calibrate.labels_next(study=study).samples
        for name, errors in wrong.items():
            for place, (item, mark) in enumerate(batch[["id", "queue"]].to_numpy()):
                passes = (label(int(item[1:]), name) == "pass") != (place < errors)
                rows.append({"id": item, "criterion": name, "label": passes, "queue": mark})
        pd.DataFrame(rows).to_csv(tmp_path / "labels.csv", index=False)
        return list(batch["id"])

    def looks():
        results = calibrate.run(study, out=tmp_path / "out")
        stored = [each.to_dict() for each in results.values()]
        assert [each["error_budget"]["judges"] for each in stored] == [1, 1]
        return [each["queue"]["look"] for each in stored], list(results.certified)

    first = label_next({"faithful": 0})
    assert sorted(label_next({"relevant": 3})) == sorted(first)  # Its blanks come back.
    later = [label_next({"faithful": 0, "relevant": 1}) for _ in range(2)]
    assert len({*first, *later[0], *later[1]}) == 40
    assert looks() == ([40, 40], ["faithful"])
    label_next({"faithful": 5, "relevant": 3})
    assert looks() == ([40, 60], ["faithful"])
    assert calibrate.check(tmp_path / "out/faithful", "j", study=study)
    assert len(study_setting(study, 0.95, 0.5, "relevant").pools.pool.beside) == 1
