#!/usr/bin/env python3
"""Saves Keras's ResNet50 and DenseNet201, untrained, as legacy HDF5 files. Needs Keras 3."""

import argparse
from pathlib import Path

import keras


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    keras.utils.set_random_seed(0)
    for name in ("ResNet50", "DenseNet201"):
        model = getattr(keras.applications, name)(weights=None)
        model.save(folder / f"{name.lower()}.h5")


if __name__ == "__main__":
    main()
