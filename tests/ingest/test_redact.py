import random
import re
import string

import pytest

from engram_store.ingest.redact import MARKER, Redactor
from engram_store.ingest.secrets import RULES

ALPHABETS = {
    "": string.ascii_letters + string.digits,
    "x": "0123456789abcdef",
    "U": string.ascii_uppercase + "234567",
    "d": string.digits,
}
SAMPLES = [(rule.name, sample) for rule in RULES for sample in rule.samples]


def filled(sample, seed=0):
    rng = random.Random(seed)
    return re.sub(r"\{(\d+)([xUd]?)\}", lambda m: "".join(rng.choices(ALPHABETS[m[2]], k=int(m[1]))), sample)


def plain(sample):
    return sample.replace("«", "").replace("»", "")


@pytest.mark.parametrize(("name", "sample"), SAMPLES)
def test_each_rule_removes_its_samples_and_nothing_around_them(name, sample):
    for seed in range(10):
        text = filled(sample, seed)
        redactor = Redactor()
        assert redactor.redact(plain(text)) == re.sub("«[^»]*»", f"[redacted:{name}]", text)
        assert redactor.count == 1
