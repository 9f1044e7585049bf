"""Pictures to numbers, by a named encoder, with a cache."""

import hashlib
import io
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from filelock import FileLock

from analysis.disk import file_digest, files_in, joint_digest, write_whole
from analysis.images import descriptors
from analysis.readers import pictures as picture_files
from analysis.readers.errors import StudyError
from analysis.study.model import Study

Blocks = list[np.ndarray]  # each pictures × features
DEFAULT_NETWORK = "facebook/dinov2-small"
CLASSICAL = {"pixels": descriptors.pixels, "descriptor": descriptors.descriptor}
HOW_TO_GET_NETWORKS = 'Pretrained networks need the vision extra: run pip install ".[vision]" in the project\'s folder.'
_BATCH = 8


def has_vision() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def encoders_of(study: Study) -> dict[str, str]:
    """The encoders that can run here: the name that tables show, and the name or folder to load."""
    asked = study.parameters.encoders or [*CLASSICAL, DEFAULT_NETWORK]
    usable = [name for name in asked if name in CLASSICAL or has_vision()] or list(CLASSICAL)
    folders = {
        name: (study.folder / name).resolve()
        for name in usable
        if name not in CLASSICAL and (study.folder / name).is_dir()
    }
    return dict((folders[name].name, str(folders[name])) if name in folders else (name, name) for name in usable)


def encode_pictures(paths: Iterable[str | Path], encoder: str = "descriptor", cache: Path | None = None) -> Blocks:
    """Describe each picture by a few blocks of features.

    `encoder` is "pixels", "descriptor", or a network's name or folder. With a `cache` folder, a picture with the
    same content is encoded only once.
    """
    files = [Path(path) for path in paths]
    if cache is None:
        return _encode(files, encoder)
    folder = cache / "pictures" / encoder_digest(encoder)
    folder.mkdir(parents=True, exist_ok=True)
    stored = [folder / f"{file_digest(path)}.npz" for path in files]
    with FileLock(folder / "lock"):
        if new := {target: path for target, path in zip(stored, files, strict=True) if not target.exists()}:
            for target, *blocks in zip(new, *_encode(list(new.values()), encoder), strict=True):
                np.savez(content := io.BytesIO(), *blocks)
                write_whole(target, content.getvalue())
    return _stacked([_load(target) for target in stored])


def encoder_digest(encoder: str) -> str:
    """Changes with the encoder's code, and with its files if it is a folder."""
    sources = [Path(descriptors.__file__), Path(__file__).with_name("network.py"), Path(picture_files.__file__)]
    weights = files_in(Path(encoder)) if encoder not in CLASSICAL else []
    return hashlib.sha256(f"{encoder} {joint_digest(sources + weights)}".encode()).hexdigest()[:24]


def _load(path: Path) -> list[np.ndarray]:
    with np.load(path, allow_pickle=False) as stored:
        return list(stored.values())


def _stacked(by_picture: Sequence[list[np.ndarray]]) -> Blocks:
    return [np.array(block, np.float32) for block in zip(*by_picture, strict=True)]


def _encode(paths: list[Path], encoder: str) -> Blocks:
    if encoder in CLASSICAL:
        return _stacked(
            [CLASSICAL[encoder](np.asarray(picture_files.open_picture(path, descriptors.SIDE))) for path in paths]
        )
    network, side = _network(encoder)
    batches = (paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH))
    encoded = [network(np.array([picture_files.open_picture(path, side) for path in batch])) for batch in batches]
    return [np.concatenate(block) for block in zip(*encoded, strict=True)]


def _network(name: str) -> tuple[Callable[[np.ndarray], Blocks], int]:
    if not has_vision():
        raise StudyError(f"{name}: {HOW_TO_GET_NETWORKS}")
    from analysis.images.network import Network

    network = Network(name)
    return network, network.side
