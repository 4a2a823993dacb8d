"""A real, tiny embedding model: an ONNX table in which the words of a topic share a direction."""

import json

import numpy as np

TOPICS = (("cat", "kitten", "feline"), ("boat", "ferry", "harbour"), ("bread", "loaf", "bakery"))
FLOAT, INT64 = 1, 7


def write_model(folder, topics=TOPICS):
    words = ["[UNK]", *(word for topic in topics for word in topic)]
    table = np.array([[word in topic for topic in topics] for word in words], "<f4")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordLevel",
            "unk_token": "[UNK]",
            "vocab": {word: at for at, word in enumerate(words)},
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    (folder / "model.onnx").write_bytes(_look_up(table))
    return folder


def _look_up(table):
    """One Gather node, in ONNX's protobuf encoding. The numbers are the field numbers of onnx.proto."""
    node = _message((1, "table"), (1, "input_ids"), (2, "tokens"), (4, "Gather"))
    weights = _message(*((1, size) for size in table.shape), (2, FLOAT), (8, "table"), (9, table.tobytes()))
    ends = (11, _tensor("input_ids", INT64)), (12, _tensor("tokens", FLOAT))
    graph = _message((1, node), (2, "look-up"), (5, weights), *ends)
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


def _tensor(name, element):
    return _message((1, name), (2, _message((1, _message((1, element))))))


def _message(*fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            body = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(body)) + body
    return encoded


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
