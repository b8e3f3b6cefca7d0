import pytest
import torch

from vedette.training.loop import Schedule, Task, fit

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
