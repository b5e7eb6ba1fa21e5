"""Where did my optimizers go, and was the rate too high? Run `python examples/own_model.py`.

It needs PyTorch. It trains a small CNN twice, keeps checkpoints in runs/, and writes runs.html.
"""

from pathlib import Path

import torch
from torch import nn

import landscape as ls

digits = ls.dataset("digits")
images = torch.tensor(digits.features[:256] / 16, dtype=torch.float32).reshape(-1, 1, 8, 8)
labels = torch.tensor(digits.targets[:256])
criterion = nn.CrossEntropyLoss(label_smoothing=0.1)
optimizers = {
    "SGD": lambda parameters: torch.optim.SGD(parameters, lr=0.6),
    "Adam": lambda parameters: torch.optim.Adam(parameters, lr=0.01),
}

for name, make in optimizers.items():
    torch.manual_seed(0)
    model = nn.Sequential(
        *(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.Tanh()),
        *(nn.Flatten(), nn.Linear(144, 10)),
    )
    optimizer, folder = make(model.parameters()), Path("runs", name)
    folder.mkdir(parents=True, exist_ok=True)
    for step in range(151):
        if step % 10 == 0:
            saved = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            torch.save(saved, folder / f"step-{step}.pt")
        optimizer.zero_grad()
        criterion(model(images), labels).backward()
        optimizer.step()

# From here on it is the same for any model.
runs = {"SGD": "runs/SGD", "Adam": "runs/Adam"}
loss_fn, params = ls.from_torch(model, criterion, [(images, labels)], statistics="batch")
cut = ls.loss_slice(loss_fn, params, resolution=31, directions="pca", path=runs)
found = ls.track(loss_fn, runs)
ls.show([cut, found]).save("runs.html")

for name, run in found.items():
    print(
        f"{name} ends with a sharpness of {run.sharpness[-1]:.3g}; its limit is {run.limit[-1]:.4g}"
    )
print("Open runs.html")
