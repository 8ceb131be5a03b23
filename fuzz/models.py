"""Finds the models in a folder, each with its side files."""

import re
from dataclasses import dataclass
from pathlib import Path

Files = dict[str, bytes]

# Files that go with another one, and files that are about the models.
NO_MODELS = re.compile(r".*\.(bin|data|md|txt)|facts\.json|.*shard\d+(of\d+)?", re.IGNORECASE)
MAX_SIDE_FILES = 15


@dataclass(frozen=True)
class Model:
    folder: Path
    name: str
    side_files: tuple[str, ...]

    def read(self) -> Files:
        return {name: (self.folder / name).read_bytes() for name in (self.name, *self.side_files)}


def family(path: Path) -> str:
    """What model.xml and model.bin have in common, the shards of one file, or a Keras folder."""
    if (path.parent / "config.json").exists():
        return ""
    return re.sub(r"-\d+-of-\d+", "", path.name.split(".")[0])


def model_at(path: Path) -> Model:
    content = path.read_bytes()
    others = [other.name for other in sorted(path.parent.iterdir())
              if other != path and other.is_file()
              and (other.name.encode() in content or family(other) == family(path))]
    return Model(path.parent, path.name, tuple(others[:MAX_SIDE_FILES]))


def find_models(top: Path) -> list[Model]:
    return [model_at(path) for path in sorted(top.rglob("*"))
            if path.is_file() and not NO_MODELS.fullmatch(path.name)]
