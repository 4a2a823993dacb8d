"""A sentence-embedding model in ONNX form, run on this machine."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engram_store.errors import EngramError

TOKENIZER_FILE = "tokenizer.json"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")

_MOST_TOKENS = 192
_MOST_CHARACTERS = 10 * _MOST_TOKENS


def extra_is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


def require_extra() -> None:
    if not extra_is_installed():
        from engram_store.model.installation import install_command

        raise EngramError(f"Recall by meaning needs an extra. Run: {install_command('semantic')}")


def model_file(folder: Path) -> Path | None:
    """None unless the folder holds both a model and its tokenizer."""
    files = (folder / name for name in MODEL_FILES)
    return next(filter(Path.is_file, files), None) if (folder / TOKENIZER_FILE).is_file() else None


class Encoder:
    def __init__(self, folder: Path) -> None:
        require_extra()
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # it runs beside the person's work
        onnxruntime.disable_telemetry_events()
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            tokenizer.truncation, tokenizer.padding = Truncation(max_length=_MOST_TOKENS), None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                model_file(folder), options, ["CPUExecutionProvider"]
            )
            self._width = len(self._vector("a trial"))
        except Exception as error:  # onnxruntime's errors share no other base
            raise EngramError(
                f"Cannot use the model in {folder}: {error}. Remove it and run `engram semantic on` again."
            ) from error

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length one for each text. One at a time is as quick on a CPU, and needs no padding."""
        return np.array([self._vector(text) for text in texts], np.float32).reshape(len(texts), self._width)

    def _vector(self, text: str) -> NDArray[np.float32]:
        text = text[:_MOST_CHARACTERS].encode("utf-8", "replace").decode()
        ids = np.array([list(self._tokenizer.encode(text).ids) or [0]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(
            None, {each.name: inputs[each.name] for each in self._session.get_inputs()}
        )[0]
        mean: NDArray[np.float32] = tokens[0].mean(axis=0)
        return mean / (float(np.linalg.norm(mean)) or 1)
