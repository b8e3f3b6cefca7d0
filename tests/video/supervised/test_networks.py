import pytest
import torch

from vedette.training.recipes.video.network import Attention, GlobalAttention, TmaNet
from vedette.training.recipes.video.settings import Settings
from vedette.training.recipes.video.student import StudentNet, augmented

PRESENT = torch.tensor([[True, True, False]])


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def attend(queries, keys, values):
    return (queries @ keys.mT / queries.shape[-1] ** 0.5).softmax(-1) @ values


@pytest.mark.parametrize("pooling", ["mean", "max"])
def test_padding_and_the_order_of_boxes_change_nothing(pooling):
    network = TmaNet(8, Settings(width=8, heads=2, pooling=pooling)).eval()
    features = torch.randn(1, 3, 3, 8)
    swapped = network(features[:, [1, 0]], PRESENT[:, :2])
    torch.testing.assert_close(network(features, PRESENT), swapped)


def test_a_modality_left_out_has_no_effect():
    network = TmaNet(8, Settings(width=4, heads=2, modalities=("picture", "energy"))).eval()
    features = torch.randn(1, 3, 3, 8)
    changed = [features.index_fill(2, torch.tensor(n), 5) for n in range(3)]
    same = [torch.equal(network(c, PRESENT), network(features, PRESENT)) for c in changed]
    assert same == [False, True, False]


def test_cross_attention_queries_the_other_two_joined():
    block, tokens = Attention(3, 4, 1, across=True), torch.randn(3, 1, 2, 4)
    queries, keys, values = block.project(tokens).chunk(3, -1)
    others = [[1, 2], [0, 2], [0, 1]]
    joined = [[torch.cat(list(t[pair]), 1) for t in (keys, values)] for pair in others]
    attended = torch.stack([attend(q, *kv) for q, kv in zip(queries, joined, strict=True)])
    expected = block.norm(tokens + block.out(attended))
    torch.testing.assert_close(block(tokens, PRESENT[:, :2]), expected)


def test_the_global_block_weighs_every_pair_of_modalities():
    block, tokens = GlobalAttention(3, 4, 1), torch.randn(3, 1, 2, 4)
    weights = torch.nn.init.normal_(block.weights).view(3, 3)
    queries, keys, values = block.project(tokens).chunk(3, -1)
    expected = sum(
        weights[(m - n) % 3, m] * attend(queries[m], keys[n], values[n])
        for m in range(3)
        for n in range(3)
    )
    torch.testing.assert_close(block(tokens, PRESENT[:, :2]), expected)


def test_the_student_ignores_padding():
    network, crops, places = StudentNet(8), 255 * torch.rand(1, 3, 24, 24, 4), torch.randn(1, 3, 3)
    alone = network(crops[:, :2], places[:, :2], PRESENT[:, :2])
    torch.testing.assert_close(network(crops, places, PRESENT).amax(1), alone.amax(1))


def test_a_mirrored_crop_moves_the_other_way():
    crops = torch.full((32, 1, 2, 2, 4), 148, dtype=torch.uint8)
    crops[:, :, :, 0, 3] = 0
    seen = {(int(crop[0, 0, 0, 3]), int(crop[0, 0, 0, 1])) for crop in augmented(crops)}
    assert seen == {(0, 148), (148, 108)}
