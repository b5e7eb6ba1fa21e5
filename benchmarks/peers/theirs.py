"""The peers' side. It runs in their own environment: `python theirs.py WORK FOLDER`."""

import copy
from functools import partial

import numpy as np
import torch
from timing import serve
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

torch.set_num_threads(1)


def network(given, point, dtype=torch.float64):
    """A flat point is in our order, where a layer's weights are by [input, output]."""
    model = nn.Sequential(nn.Linear(64, 16), nn.Tanh(), nn.Linear(16, 10)).to(dtype)
    vector_to_parameters(torch.tensor(point[given["order"]], dtype=dtype), model.parameters())
    return model, torch.tensor(given["x"], dtype=dtype), torch.tensor(given["y"]).long()


def race(given):
    optim = torch.optim
    rules = optim.SGD, partial(optim.SGD, momentum=0.9), optim.Adagrad, optim.RMSprop, optim.Adam

    def one(rule):
        w = torch.tensor([1.5, -1.499], dtype=torch.float64, requires_grad=True)
        optimizer, path = rule([w], lr=0.003), [w.detach().clone()]
        for _ in range(500):
            optimizer.zero_grad()
            ((1 - w[0] * w[1]) ** 2).backward()
            optimizer.step()
            path.append(w.detach().clone())
        return torch.stack(path).numpy()

    return lambda: np.array([one(rule) for rule in rules])


def plane(given):
    import loss_landscapes
    from loss_landscapes.metrics import Loss

    # Its walk starts a step along the second direction, and goes back over the same points.
    centre, (first, second), step = given["trained"], given["directions"], 2 / 50
    corner = centre - first - (1 + step) * second
    ends = [corner, corner + 51 * step * first, corner + 51 * step * second]
    models = [network(given, point, torch.float32)[0] for point in ends]
    metric = Loss(nn.CrossEntropyLoss(), *network(given, centre, torch.float32)[1:])

    def work():
        # Every second row is a step out of line, so the comparison leaves those out.
        return loss_landscapes.planar_interpolation(*models, metric, 51, deepcopy_model=True)[::2].T

    return work


def flat_loss(given):
    x, y = network(given, given["trained"])[1:]

    def loss(point):
        w1, b1, w2, b2 = point.split([64 * 16, 16, 16 * 10, 10])
        logits = torch.tanh(x @ w1.view(64, 16) + b1) @ w2.view(16, 10) + b2
        return nn.functional.cross_entropy(logits, y)

    return loss, torch.tensor(given["trained"])


def hessian(given):
    loss, point = flat_loss(given)
    return lambda: torch.func.hessian(loss)(point).numpy()


def chunked(given):
    loss, point = flat_loss(given)
    return lambda: torch.func.jacrev(torch.func.grad(loss), chunk_size=16)(point).numpy()


def pyhessian(given):
    from pyhessian import hessian

    model, x, y = network(given, given["trained"])
    torch.set_default_dtype(torch.float64)

    def work():
        torch.manual_seed(0)
        found = hessian(model, nn.CrossEntropyLoss(), data=(x, y), cuda=False)
        # It stops on the change between iterations, which is less than the error that is left.
        return found.eigenvalues(maxIter=1000, tol=1e-7)[0][0]

    return work


def curvlinops(given):
    from curvlinops import HessianLinearOperator
    from scipy.sparse.linalg import eigsh

    model, x, y = network(given, given["trained"])
    arguments = model, nn.CrossEntropyLoss(), list(model.parameters()), [(x, y)]

    def work():
        operator = HessianLinearOperator(*arguments, check_deterministic=False).to_scipy()
        return eigsh(operator, 1, which="LA", tol=1e-3, return_eigenvectors=False)[0]

    return work


def adam(given):
    first, x, y = network(given, given["initial"])
    batches = [torch.tensor(rows[rows >= 0]) for rows in given["batches"]]

    def work():
        model = copy.deepcopy(first)
        optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
        for rows in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
            optimizer.step()
        return parameters_to_vector(model.parameters()).detach().numpy()[given["order"].argsort()]

    return work


if __name__ == "__main__":
    serve(globals())
