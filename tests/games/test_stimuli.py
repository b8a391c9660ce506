import numpy as np
import pytest
import torch

from stgs_lab.games import GameConfig, draw_sprites, load_stimuli
from stgs_lab.games._items import _dsprites
from stgs_lab.games._items._images import resize
from tests.games.support import official_row, write_official_layout

TEST_VALUES = {
    "interpolation": [{7, 15, 23, 31}, {7, 15, 23, 31}, {9, 19, 29, 39}, {1, 3, 5}],
    "extrapolation": [{3, 7, 11, 15}, {3, 7, 11, 15}, {4, 9, 14, 19}, {0, 1, 2}],
}


@pytest.mark.parametrize("split", TEST_VALUES)
@pytest.mark.parametrize(("count", "sizes"), [(2, (48, 16)), (3, (256, 256)), (4, (960, 2112))])
def test_splits(split, count, sizes):
    stimuli = load_stimuli(GameConfig(attributes=count, split=split))
    assert ((~stimuli.is_test).sum(), stimuli.is_test.sum()) == sizes
    assert stimuli.names == ("x", "y", "orientation", "scale")[:count]
    for item, held_out in zip(stimuli.attributes.tolist(), stimuli.is_test, strict=True):
        hits = [value in values for value, values in zip(item, TEST_VALUES[split], strict=False)]
        assert held_out == (sum(hits) >= 2)


def test_symbolic_stimuli_are_joined_one_hots():
    stimuli = load_stimuli(GameConfig(attributes=4))
    item = stimuli.attributes.tolist().index([7, 31, 14, 2])
    assert stimuli.inputs.shape == (3072, 30)
    assert stimuli.inputs[item].nonzero().flatten().tolist() == [1, 8 + 7, 16 + 2, 24 + 2]


def test_visual_stimuli_are_large_hearts_with_x_along_the_columns():
    stimuli = load_stimuli(GameConfig(stimuli="visual", attributes=2))
    image = stimuli.inputs[stimuli.attributes.tolist().index([31, 3]), 0]
    assert torch.equal(image, resize(draw_sprites([[0, 2, 5, 39, 31, 3]])[:, None])[0, 0])
    assert image[:16, 16:].sum() == image.sum() > 50
    assert (stimuli.inputs.min(), stimuli.inputs.max()) == (0, 1)


def test_resizing_is_antialiased_bilinear():
    image = np.zeros((1, 1, 64, 64), np.uint8)
    image[0, 0, 20, 31] = 1
    expected = torch.zeros(32, 32)
    expected[9:11, 15:17] = torch.outer(torch.tensor([1, 3]), torch.tensor([3, 1])) / 64
    assert torch.equal(resize(image)[0, 0], expected)


@pytest.mark.parametrize(("shape", "most_missed"), [(0, 0.01), (1, 0.01), (2, 0.001)])
def test_drawn_sprites_match_dsprites(public_data, shape, most_missed):
    with np.load(public_data / "dsprites" / "dsprites_gif_all.npz") as data:
        chosen = data["latents_classes"][:, 1] == shape
        classes, real = data["latents_classes"][chosen], data["imgs"][chosen]
    assert (draw_sprites(classes) != real).sum() <= most_missed * real.sum()


@pytest.mark.parametrize(
    ("classes", "message"),
    [([0, 2, 5, 0, 0, 0], "row of colour"), ([[0, 2, 6, 0, 0, 0]], r"classes\[0\] has scale 6")],
)
def test_bad_classes(classes, message):
    with pytest.raises(ValueError, match=message):
        draw_sprites(classes)


def test_official_rows_are_found(tmp_path, monkeypatch):
    """All 737,280 rows, but of 5 x 5 pixels. The benchmarks read a file of the full size."""
    monkeypatch.setattr(_dsprites, "SIDE", 5)
    config = GameConfig(stimuli="visual", attributes=4, dsprites=tmp_path / "dsprites.npz")
    items = load_stimuli(GameConfig(attributes=4)).attributes.tolist()
    rows = [official_row(2, scale, orientation, x, y) for x, y, orientation, scale in items]
    images = (np.array(rows)[:, None] >> np.arange(25) & 1).reshape(-1, 5, 5)
    write_official_layout(config.dsprites, 5, dict(zip(rows, images, strict=True)))
    assert torch.equal(load_stimuli(config).inputs, resize(images[:, None]))


def test_official_file_is_read_no_further_than_needed(tmp_path):
    classes = np.array([[0, 0, 0, 1, 3, 9], [0, 0, 0, 0, 5, 2]])
    images = draw_sprites(classes)
    path = str(tmp_path / "start.npz")
    rows = [official_row(*row[1:]) for row in classes]
    write_official_layout(path, 64, dict(zip(rows, images, strict=True)), rows=2048)
    assert np.array_equal(_dsprites.read_dsprites(path, classes), images)
    with pytest.raises(ValueError, match="cut short"):
        load_stimuli(GameConfig(stimuli="visual", dsprites=path))


def test_other_files_are_not_taken_for_dsprites(tmp_path):
    config = GameConfig(stimuli="visual", dsprites=tmp_path / "other.npz")
    with pytest.raises(FileNotFoundError):
        load_stimuli(config)
    np.savez(config.dsprites, imgs=np.zeros((3, 64, 64), np.uint8))
    with pytest.raises(ValueError, match=r"not the official.*\(3, 64, 64\)"):
        load_stimuli(config)
    (tmp_path / "other.npz").write_text("version https://git-lfs")
    with pytest.raises(ValueError, match=r"not a readable \.npz"):
        load_stimuli(config)
