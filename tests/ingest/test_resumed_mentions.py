import copy
import random

import pytest

from engram_store.derive.entities.finder import MentionFinder
from engram_store.derive.entities.resuming import updated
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


@pytest.mark.parametrize("seed", range(60))
def test_mentions_that_are_updated_equal_those_of_one_pass(seed):
    """Each round settles a passage or none, and ends on a newer one that the next round takes back."""
    rng, vocabulary = random.Random(seed), Vocabulary(["Order Service"], [])
    saved, settled, occurrences, mentions = MentionFinder(), [], {}, {}

    def passage(number):
        return Passage(number, "", "person", "prompt", 0, "", rng.choice(SENTENCES))

    def stored(keys):
        return {key: body for key, body in occurrences.items() if keys is None or key in keys}

    for number in range(14):
        finder = copy.deepcopy(saved)
        handed_over = finder.hand_over()
        if rng.random() < 0.7:
            settled.append(passage(number))
            finder.add(settled[-1:], vocabulary)
            saved = copy.deepcopy(finder)
        newest = passage(100 + number)
        finder.add([newest], vocabulary)
        changes = updated(finder, handed_over, stored, vocabulary)
        occurrences |= changes.occurrences
        kept = {} if changes.keys is None else {k: v for k, v in mentions.items() if k not in changes.keys}
        mentions = kept | {each.key: each for each in changes.mentions}

        at_once = MentionFinder()
        at_once.add([*settled, newest], vocabulary)
        assert mentions == {each.key: each for each in at_once.mentions(vocabulary)}
    assert mentions
