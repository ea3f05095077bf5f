import pytest

import calibrate
from calibrate.judges.interface import InProcessJudge, ParsedReply
from calibrate.judges.kinds import KINDS, JudgeKind
from tests.calling.labs import write_study


class KeywordJudge(InProcessJudge):
    def __init__(self, config, rubric):
        super().__init__(config, rubric)
        self.versions = {"algorithm": 7}

    def request(self, sample):
        return {"answer": sample["answer"]}

    async def send(self, requests):
        return [{"found": self.config.model_id in request["answer"]} for request in requests]

    def read(self, request, reply, sample):
        return ParsedReply(verdict="pass" if reply["found"] else "fail")


KIND = JudgeKind(KeywordJudge, free=True)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(KINDS, "keyword", __name__)


def test_a_kind_that_is_one_module_and_one_line_runs_in_a_study(tmp_path):
    result = calibrate.run(write_study(tmp_path, [{"model": "keyword/SOUND"}], 6))
    verdicts = result.findings.verdicts
    assert verdicts.table["verdict"].tolist() == ["pass", "fail"] * 3
    assert verdicts.judges[0].configuration["algorithm"] == 7
    assert result.to_dict()["judges"]["keyword/SOUND"]["usage"]["cost"] == 0


def test_a_new_kind_refuses_the_settings_of_another(tmp_path):
    study = write_study(tmp_path, [{"model": "keyword/SOUND", "temperature": 0}])
    with pytest.raises(calibrate.InputError, match="would do nothing for keyword/SOUND"):
        calibrate.dry_run(study)
