"""Small Keras configurations and files, written without Keras."""

import json

import h5py
import numpy as np


def layer(kind, name, *calls, **config):
    """As Keras 2 lists it. A call is a list of inputs: names, or [name, call, output]."""
    nodes = [[[source, 0, 0, {}] if isinstance(source, str) else source for source in call]
             for call in calls]
    return {"class_name": kind, "name": name, "config": {"name": name, **config},
            "inbound_nodes": nodes}


def source(name, *shape, dtype="float32"):
    return layer("InputLayer", name, batch_input_shape=[None, *shape], dtype=dtype)


def functional(*layers, name="model", outputs=None):
    inputs = [[item["name"], 0, 0] for item in layers if item["class_name"] == "InputLayer"]
    return {"class_name": "Functional", "config": {
        "name": name, "layers": list(layers), "input_layers": inputs,
        "output_layers": outputs or [[layers[-1]["name"], 0, 0]]}}


def sequential(*layers):
    return {"class_name": "Sequential", "config": {"name": "model", "layers": list(layers)}}


def legacy_h5(path, config, groups, under="/"):
    """`groups` maps layers' names to their weights' names and shapes. Weight N holds N, from 1."""
    with h5py.File(path, "w") as file:
        top = file.require_group(under)
        top.attrs["model_config"] = config if isinstance(config, str) else json.dumps(config)
        weights = top.create_group("model_weights")
        weights.attrs["layer_names"] = [name.encode() for name in groups]
        number = 0
        for name, shapes in groups.items():
            group = weights.create_group(name)
            group.attrs["weight_names"] = [weight.encode() for weight in shapes]
            for weight, shape in shapes.items():
                number += 1
                group[weight] = np.full(shape, number, "float32")
    return path
