"""Pictures to numbers, by a named encoder, with a cache."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from analysis.cache import OnDisk, current_store
from analysis.disk import file_digest, files_in, joint_digest
from analysis.images import descriptors
from analysis.packing import pack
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

    `encoder` is "pixels", "descriptor", or a network's name or folder. With a `cache` folder, or in a `Run` or a
    notebook, a picture with the same content is encoded only once.
    """
    files = [Path(path) for path in paths]
    home = Path(cache) if cache else current_store().folder
    if home is None:
        return _encode(files, encoder)
    store = OnDisk(home / "pictures" / encoder_digest(encoder))
    digests = [file_digest(path) for path in files]
    with store.locked("encoding"):
        known = {digest: store.read(digest) for digest in digests}
        if new := {digest: path for digest, path in zip(digests, files, strict=True) if known[digest] is None}:
            for digest, *blocks in zip(new, *_encode(list(new.values()), encoder), strict=True):
                known[digest] = blocks
                store.write(digest, pack(blocks))
    return _stacked([known[digest] for digest in digests])


def encoder_digest(encoder: str) -> str:
    """Changes with the encoder's code, and with its files if it is a folder."""
    sources = [Path(descriptors.__file__), Path(__file__).with_name("network.py"), Path(picture_files.__file__)]
    weights = files_in(Path(encoder)) if encoder not in CLASSICAL else []
    return hashlib.sha256(f"{encoder} {joint_digest(sources + weights)}".encode()).hexdigest()[:24]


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
