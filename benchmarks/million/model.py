"""The model and the data that all sides measure."""

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

CRITERION = nn.CrossEntropyLoss()
ROWS, BATCH = 512, 128
STEPS = 60
"""Of the density's one probe."""
SIDE = 15
"""Of the slice's grid."""


def network(width=1024):
    """It has 1,060,138 parameters at the usual width, and nearly all grow with the width."""

    def block(inputs, outputs):
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
        return convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)

    return nn.Sequential(
        *block(1, 16),
        *block(16, 32),
        nn.Flatten(),
        *(nn.Linear(512, width), nn.ReLU(), nn.Dropout(0.1)),
        *(nn.Linear(width, 512), nn.ReLU(), nn.Linear(512, 10)),
    )


def loader(given, repeats=1, batch=BATCH):
    rows = TensorDataset(torch.cat([given["x"]] * repeats), torch.cat([given["y"]] * repeats))
    return DataLoader(rows, batch)
