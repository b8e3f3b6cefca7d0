from dataclasses import replace

import pytest
import torch

from vedette.training.loop import Plateau, Schedule, Task, fit

SCHEDULE = Schedule(epochs=4, learning_rate=0.1, weight_decay=0.0, seed=0)


def batches(epoch):
    x = torch.randn(30, 16, 2, generator=torch.Generator().manual_seed(epoch))
    return len(x), ({"x": rows, "y": 3 * rows[:, :1] - rows[:, 1:]} for rows in x)


def loss(network, batch):
    return (network(batch["x"]).float() - batch["y"]).square().mean()


def train(checkpoint, on_epoch=lambda _: None, validate=lambda _: 0.0):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(0.01), torch.nn.Linear(2, 1))
    history = fit(network, Task(batches, loss, validate), SCHEDULE, checkpoint, on_epoch)
    return network[1].weight[0].tolist(), history


def test_it_learns(tmp_path):
    assert train(tmp_path / "a.pt")[0] == pytest.approx([3, -1], abs=0.1)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def interrupt(epoch):
        if epoch.number == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "a.pt", interrupt)
    rest = []
    assert train(tmp_path / "a.pt", rest.append) == train(tmp_path / "b.pt")
    assert [epoch.number for epoch in rest] == [3, 4]


def test_the_best_epoch_is_kept(tmp_path):
    seen = []

    def validate(network):
        seen.append(network[1].weight[0].tolist())
        return float(len(seen) == 1)

    assert train(tmp_path / "a.pt", validate=validate)[0] == seen[0] != seen[-1]


def drift(tmp_path, schedule, validations, slope=1.0):
    """A weight after each epoch of one step. Under a steady gradient Adam moves by its rate."""
    network = torch.nn.Linear(1, 1)
    torch.nn.init.ones_(network.bias)
    places, scores = [], iter(validations)

    def validate(network):
        places.append(network.bias.item())
        return next(scores)

    task = Task(lambda _: (1, [{}]), lambda network, _: slope * network.bias.sum(), validate)
    fit(network, task, schedule, tmp_path / "drift.pt", lambda _: None)
    return places


PUBLISHED = Schedule(50, 0.1, 0.0, 0, plateau=Plateau(cut_after=2, stop_after=5), plain_adam=True)
VALIDATIONS = [1, 1, 2, 0, 0, 0, 0, 0, 9]
PLACES = [0.9, 0.8, 0.7, 0.6, 0.5, 0.49, 0.48, 0.479]


def test_a_plateau_cuts_the_rate_and_then_stops_the_run(tmp_path):
    assert drift(tmp_path, PUBLISHED, VALIDATIONS) == pytest.approx(PLACES, abs=1e-5)


def test_a_resumed_run_remembers_its_plateau(tmp_path):
    drift(tmp_path, replace(PUBLISHED, epochs=6), VALIDATIONS)
    assert drift(tmp_path, PUBLISHED, VALIDATIONS[6:]) == pytest.approx(PLACES[6:], abs=1e-5)
    assert drift(tmp_path, PUBLISHED, []) == []


@pytest.mark.parametrize(("plain_adam", "place"), [(True, 0.9), (False, 1.0)])
def test_only_plain_adam_penalises_a_bias(tmp_path, plain_adam, place):
    schedule = replace(PUBLISHED, epochs=1, weight_decay=0.01, plain_adam=plain_adam)
    assert drift(tmp_path, schedule, [0], slope=0.0) == pytest.approx([place], abs=1e-5)
