"""The four stages and the offsets."""

import csv
import pickle
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pytest
from support import Place, Scene, assert_same, command, host, read
from tileproc._native import enum_names, ffi, lib

import tileproc
from tileproc import Camera, ChipGrid, Conditioning, OffsetSettings, Rig

OUTPUTS: Any = get_args(tileproc.StageOutput)


def assert_close(found: Any, expected: Any, tolerance: float = 1e-3) -> None:
    found, expected = host(found), host(expected)
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def test_outputs_are_the_librarys(quad: Scene) -> None:
    assert list(enum_names("tp_output").values()) == [*OUTPUTS, "count"]
    assert [field.name for field in fields(tileproc.Stages)] == list(OUTPUTS)
    context = tileproc.Context(quad.rig)
    result, job = context.process(quad.views, OUTPUTS), ffi.new("tp_job *")
    for index, name in enumerate(OUTPUTS):
        assert getattr(result, name).size == lib.tp_output_floats(context._context, job, index)


def test_a_known_shift(place: Place, pair: Scene) -> None:
    left = pair.views[0]
    views = [place.put(left), place.put(np.roll(left, -5, 1))]
    context = place.context(Rig.rectified(size=(322, 243)))
    near = context.process(views, "correlation", disparity=3, radius=3).correlation
    assert near.shape == (31, 41, 1, 7, 7)
    assert np.unravel_index(host(near).sum((0, 1, 2)).argmax(), (7, 7)) == (3, 3 - 2)
    result = context.process(views, ["texture", "images"], disparity=5)
    assert place.holds(result.texture)
    assert_close(result.texture[0, 16:-16, 16:-16], left[16:-16, 16:-16], 0.01)
    assert_close(result.images[1, 0, 16:-16, 16:-16], left[16:-16, 16:-16], 0.01)
    centres = np.dstack(np.meshgrid(np.arange(41), np.arange(31))) * 8.0 + 4
    placed = context.process(views, "texture", centres=[centres, centres - (5, 0)])
    assert_close(placed.texture, result.texture)


def test_each_stage_alone_and_sparse_tiles(place: Place, quad: Scene) -> None:
    context, views = place.context(quad.rig), [place.put(view) for view in quad.views]
    disparity = np.linspace(0, 4, 300, dtype=np.float32).reshape(15, 20)
    settings = context.measure_settings(views)
    given: Any = {"settings": settings, "disparity": place.put(disparity)}
    fused = context.process(views, OUTPUTS, **given)
    spectra = context.process(views, "spectra", **given).spectra
    for name in ("images", "correlation", "texture"):
        alone = getattr(context.process(spectra=spectra, outputs=name, **given), name)
        assert place.holds(alone)
        assert_close(alone, getattr(fused, name), 0.01 if name == "texture" else 1e-3)
    assert_close(
        context.correlate_cross_spectra(fused.cross_spectra, settings=settings), fused.correlation
    )
    x, y = tiles = np.array([[3, 19, 3], [14, 0, 2]])
    given = {"settings": settings, "pairs": [(1, 2)], "outputs": "correlation"}
    sparse = context.process(views, tiles=place.put(tiles.T), disparity=disparity[y, x], **given)
    assert_close(sparse.correlation, host(fused.correlation)[y, x, 3:4])
    assert context.process(views, tiles=[], **given).correlation.shape == (0, 1, 9, 9)
    none = context.process(views, tiles=[], disparity=np.zeros(0), **given)
    assert none.correlation.shape == (0, 1, 9, 9)


def test_the_steps_of_a_scene(backend: Any, pair: Scene) -> None:
    views = [pair.views[0], pair.views[1] // 2]
    rig = Rig.rectified(size=(322, 243))
    context = tileproc.Context(rig, backend=backend)
    depth, settings = context.match(views, ["tile_disparity"]), context.measure_settings(views)
    balanced = context.balance_cameras(
        views, depth.tile_disparity, settings=settings, alignment=depth.report.alignment
    )
    assert not settings.is_balanced
    assert np.ravel(balanced.balance[1].gain)[0] == pytest.approx(2, rel=0.05)
    assert context.match(views, "texture").settings == balanced
    assert pickle.loads(pickle.dumps(depth)).report.alignment == depth.report.alignment

    def roughness(**changes: Any) -> Any:
        images = context.process(views, "images", settings=replace(settings, **changes)).images
        return np.diff(images[0]).std()

    usual = roughness()
    assert roughness(image_variance=2) < 0.7 * usual
    with pytest.raises(ValueError, match="the setting fat_zero is -1"):
        roughness(fat_zero=-1)
    doubled = Camera(position=(0, 0), conditioning=Conditioning(gain=2))
    context.recondition(replace(rig, cameras=[doubled, rig.cameras[1]]))
    assert roughness() == pytest.approx(2 * usual, rel=1e-3)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"tiles": [(41, 0)]}, "outside the 41x31 grid"),
        ({"tiles": [(2**32, 0)]}, "whole numbers"),
        ({"tiles": [(0.5, 0)]}, "whole numbers"),
        ({"tiles": [1, 2]}, r"expected \(count, 2\)"),
        ({"pairs": [(0, 2)]}, "expected cameras 0 to 1"),
        ({"pairs": []}, "0 pairs"),
        ({"radius": 1000}, "radius is 1000"),
        ({"disparity": np.zeros((41, 31))}, r"expected \(31, 41\)"),
        ({"centres": np.zeros((31, 41, 2))}, r"expected \(2, 31, 41, 2\)"),
        ({"outputs": "depth"}, "expected one of spectra"),
        ({"outputs": ()}, "no output"),
    ],
)
def test_a_wrong_job_is_refused(pair: Scene, wrong: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        tileproc.Context(pair.rig).process(pair.views, **{"outputs": "correlation", **wrong})


def test_offsets_are_the_commands(place: Place, pair: Scene, tmp_path: Path) -> None:
    options = "--chip", "32x24", "--step", "40x30", "--gross", "-4,1", "--search", "9x5"
    command("offsets", *pair.paths, *options, "--backend", place.backend, "-o", tmp_path)
    with (tmp_path / "offsets.csv").open() as file:
        rows = list(csv.DictReader(file))
    offsets = tileproc.find_offsets(
        *map(place.put, pair.views),
        chips=ChipGrid(step=(40, 30), gross=(-4, 1)),
        settings=OffsetSettings(chip_px=(32, 24), search_px=(9, 5)),
        backend=place.backend,
    )  # type: ignore[misc]
    assert place.holds(offsets.dx_px)
    assert offsets.chips[..., :2].reshape(-1, 2).tolist() == [
        [int(row["x"]), int(row["y"])] for row in rows
    ]
    statuses = [tileproc.OFFSET_STATUSES[status] for status in host(offsets.status).flat]
    assert statuses == [row["status"] for row in rows]
    assert host(offsets.is_good).sum() == statuses.count("good") > 20
    for name in ("dx_px", "dy_px", "peak", "snr", "variance_x_px2", "covariance_px2"):
        theirs = [float(row[name.split("_px")[0]] or "nan") for row in rows]
        np.testing.assert_allclose(host(getattr(offsets, name)).ravel(), theirs, rtol=1e-4)


def test_complex_offsets(place: Place) -> None:
    image = np.random.default_rng(1).normal(size=(128, 128, 2)) @ (1, 1j)
    reference, secondary = place.put(image), place.put(np.roll(image, (2, -3), (0, 1)))
    chips = place.put(np.array([[30, 30, 0, 0], [120, 30, 0, 0]], np.int32))
    context = place.context()
    for listed in (chips, [(30, 30), (120, 30)]):
        offsets = context.find_offsets(reference, secondary, listed)
        assert host(offsets.values)[0, :3] == pytest.approx((-3, 2, 1), abs=0.05)
        assert tileproc.OFFSET_STATUSES[int(offsets.status[1])] == "outside"
    assert context.find_offsets(reference, secondary, []).dx_px.shape == (0,)
    with pytest.raises(ValueError, match="no chip fits"):
        context.find_offsets(reference, secondary, settings=OffsetSettings(chip_px=100))


def test_plain_sums(place: Place, pair: Scene) -> None:
    windows = read(pair.paths[0])[:36, :20].reshape(3, 12, 20).astype(np.float32)
    chips = windows[:, 2:7, 3:11]
    slid = np.lib.stride_tricks.sliding_window_view(windows, (1, 5, 8))[:, :, :, 0]
    sums = place.context().correlate_chips(place.put(chips), place.put(windows))
    assert_close(sums, np.einsum("nvuyx,nyx->nvu", slid, chips), 1e-5)


def test_given_arrays_are_filled(place: Place, pair: Scene) -> None:
    context, views = place.context(pair.rig), [place.put(view) for view in pair.views]
    given = place.put(np.zeros((243, 322), np.float32))
    assert context.match(views, out={"disparity": given}).disparity is given
    assert_same(given, context.match(pair.views).disparity)
    wide = place.put(np.zeros((243, 644), np.float32))
    for wrong in (given[1:], wide[:, ::2], place.put(np.zeros((243, 322)))):
        with pytest.raises(ValueError, match=r"expected contiguous float32 .* \(243, 322\)"):
            context.match(views, out={"disparity": wrong})
    with pytest.raises(ValueError, match="shares memory"):
        context.match(views, out={"disparity": given, "confidence": given})
    with pytest.raises(ValueError, match="shares memory"):
        context.match([given, wide[:, :322]], out={"disparity": given})
    with pytest.raises(TypeError, match="expected an array"):
        context.match(views, out={"disparity": host(given).tolist()})
