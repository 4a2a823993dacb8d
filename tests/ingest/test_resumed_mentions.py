import pickle
import random

import pytest

from engram_store.derive.entities.finder import MentionFinder
from engram_store.derive.entities.vocabulary import Vocabulary
from engram_store.model.records import Passage

SENTENCES = [
    "Shadow Branch keeps the state.",
    "The Shadow Branch is gone.",
    "We moved it to the Shadow Branch today.",
    "Order Service failed. Use Redis here.",
    "It calls the Order Service, then `cart_store` and CartStore.",
    "a packfile is a packfile for the ref update",
    "Kafka is slow, and we like Kafka.",
    "zorbli quanto frimbel packfile " * 12,
]


@pytest.mark.parametrize("seed", range(30))
def test_a_finder_that_is_resumed_finds_what_one_pass_does(seed):
    rng, vocabulary = random.Random(seed), Vocabulary(["Order Service"], [])
    passages = [Passage(n, "", "person", "prompt", 0, "", rng.choice(SENTENCES)) for n in range(14)]
    resumed = MentionFinder()
    for count, passage in enumerate(passages, 1):
        resumed = pickle.loads(pickle.dumps(resumed))
        resumed.add([passage], vocabulary)
        at_once = MentionFinder()
        at_once.add(passages[:count], vocabulary)
        assert resumed.mentions(vocabulary) == at_once.mentions(vocabulary)
    assert resumed.mentions(vocabulary)
