"""A sentence-embedding model in ONNX, from the Hugging Face hub or a folder."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aidememo_store.base.bulk import slices
from aidememo_store.base.errors import Damaged, Unavailable
from aidememo_store.base.known_settings import DEFAULT_MODEL
from aidememo_store.base.text import one_line
from aidememo_store.search.meaning.scripts import Scripts

Vectors = NDArray[np.float32]

# So that whoever controls the repository cannot change what is run, or what stored vectors mean.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_LONGEST_TOKENS = 256
_LONGEST_CHARACTERS = 8 * _LONGEST_TOKENS
_TOKENS_PER_BATCH = 512


def missing_runtime() -> str:
    """Why no model can run here, if none can."""
    if find_spec("onnxruntime"):
        return ""
    return (
        "search by meaning needs onnxruntime, which is not installed; it has no build for some "
        "systems, such as Alpine, and lags behind new versions of Python"
    )


class Model:
    def __init__(self, folder: Path) -> None:
        # Or it would make an id for this device and report to its maker. It reads this on import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import onnxruntime
        except ImportError as error:
            raise Unavailable(f"cannot load onnxruntime: {one_line(str(error), 200)}") from error
        from tokenizers import Tokenizer, Truncation

        weights = [folder / file for file in _WEIGHTS if (folder / file).is_file()]
        if not weights:
            raise Unavailable(f"{folder} holds no model.onnx")
        options = onnxruntime.SessionOptions()
        # More threads gain little on texts this short, and would take cores from agents.
        options.intra_op_num_threads = 1
        # Or it would keep a plan for each shape of batch that it has seen, and be no quicker.
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            self._session = onnxruntime.InferenceSession(
                weights[0], options, ["CPUExecutionProvider"]
            )
        # ONNX Runtime's errors share no base class.
        except Exception as error:
            raise Damaged(f"cannot load {folder}: {one_line(str(error), 200)}") from error
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=_LONGEST_TOKENS), None
        self._tokenizer = compiled = tokenizer.compile()
        self.scripts = Scripts(compiled.get_vocab_size(), lambda id_: compiled.decode([id_]))
        self._inputs = {given.name for given in self._session.get_inputs()}

    @staticmethod
    def locate(name: str, download: bool, afresh: bool = False) -> Path:
        """The folder of a model that is named by its folder, or on the hub as NAME[@REVISION]."""
        # A repository that we run in could hold a folder with the default model's name.
        folder = Path(name).expanduser()
        if name not in _REVISIONS and folder.absolute().is_dir():
            return folder.absolute()
        if folder.is_absolute():
            raise Unavailable(f"the model folder {name} does not exist")
        # Or each request would name the coding agent that we run under. It reads this on import.
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        files, (repository, _, given) = (_WEIGHTS[0], _TOKENIZER), name.partition("@")
        revision = given or _REVISIONS.get(repository)
        try:
            paths = [try_to_load_from_cache(repository, file, revision=revision) for file in files]
            if afresh or (download and not all(isinstance(path, str) for path in paths)):
                with disable_progress_bars():
                    paths = [
                        hf_hub_download(repository, file, revision=revision, force_download=afresh)
                        for file in files
                    ]
        # The hub passes on whatever its HTTP client raises.
        except Exception as error:
            raise Unavailable(f"cannot fetch {name}: {one_line(str(error), 160)}") from error
        if not all(isinstance(path, str) for path in paths):
            raise Unavailable(f"{name} is not downloaded; run `aidememo vector-rebuild`")
        return Path(str(paths[-1])).parent

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text, or zeros, which are close to nothing, for a text that
        the model cannot read. A long text is represented by its start."""
        starts = [text[:_LONGEST_CHARACTERS] for text in texts]
        readable = list(map(self.scripts.can_read, starts))
        encoded = [
            self._tokenizer.encode(start if is_readable else "").ids
            for start, is_readable in zip(starts, readable, strict=True)
        ]
        # Texts of equal length run together, so that no time goes on padding.
        by_length: dict[int, list[int]] = {}
        for place, ids in enumerate(encoded):
            by_length.setdefault(len(ids), []).append(place)
        vectors: dict[int, Vectors] = {}
        for length, places in by_length.items():
            for batch in slices(places, max(_TOKENS_PER_BATCH // length, 1)):
                vectors.update(zip(batch, self._run([encoded[n] for n in batch]), strict=True))
        return np.stack([vectors[place] * readable[place] for place in range(len(texts))])

    def _run(self, rows: list[list[int]]) -> Vectors:
        ids = np.array(rows, np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        pooled: Vectors = tokens.mean(axis=1)
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
        return pooled
