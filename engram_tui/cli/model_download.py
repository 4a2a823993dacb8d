"""Fetch an embedding model from the Hugging Face Hub. Nothing of the person's is sent."""

from contextlib import suppress
from pathlib import Path

from engram_store.errors import EngramError
from engram_store.model.settings import SemanticSettings
from engram_store.recall.encoder import MODEL_FILES, TOKENIZER_FILE


def offer(model: str, folder: Path) -> str:
    size = " (24 MB)" if model == SemanticSettings().model else ""
    return f"Download the model {model}{size} from the Hugging Face Hub to {folder}?"


def download(model: str, folder: Path) -> None:
    """The tokenizer comes last, since a folder counts as complete once it is there."""
    try:
        _download_network(model, folder)
        _fetch(model, TOKENIZER_FILE, folder)
    except Exception as error:  # the hub's client raises its own errors, and those of its HTTP library
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
        raise EngramError(
            f"Cannot download {model}: {cause}. Try again, or give `--folder` a folder that holds "
            f"model.onnx and {TOKENIZER_FILE}."
        ) from error


def _download_network(model: str, folder: Path) -> None:
    """The smallest form of it that the repository has."""
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in MODEL_FILES:
        with suppress(RemoteEntryNotFoundError):
            return _fetch(model, name, folder)
    raise FileNotFoundError("it has no ONNX file")


def _fetch(model: str, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    hf_hub_download(model, name, local_dir=folder, token=False)
