"""Depth, rigs and alignment, against the command line and rendered truth."""

import json
import pickle
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import Place, Scene, assert_same, command, host, read, write_pnm

import tileproc
from tileproc import Camera, Conditioning, Kernels, Lens, Pose, Rig

TILE_PAGES = ["disparity", "strength", "sigma", "foreground", "background"]


def assert_as_run(result: tileproc.Depth, folder: Path, *arguments: object) -> None:
    command("run", *arguments, "-o", folder)
    assert_same(result.disparity, read(folder / "disparity.tif"))
    assert_same(result.confidence, read(folder / "confidence.tif"))
    for page, name in enumerate(TILE_PAGES):
        found = host(getattr(result, f"tile_{name}"))
        np.testing.assert_array_equal(found, read(folder / "tiles.tif", page))


def as_sensor(view: Any, sensor: str) -> Any:
    """Each makes `run` estimate something else: white levels, stuck pixels, a white balance."""
    if sensor == "rgb":
        return np.dstack([view, view // 2, 255 - view])
    if sensor == "mono":
        return view
    raw = np.minimum(view.astype(np.uint16) * 16, 2800)
    raw[::2, ::2] //= 2 if sensor == "rggb" else 1
    raw[20::41, 30::37] = 60000 if sensor == "thermal" else raw[20::41, 30::37]
    return raw


@pytest.mark.parametrize("sensor", ["mono", "rgb", "clipped", "thermal", "rggb"])
def test_two_arrays_give_what_run_gives(
    place: Place, pair: Scene, sensor: str, tmp_path: Path
) -> None:
    views = [as_sensor(view, sensor) for view in pair.views]
    paths = [write_pnm(tmp_path / f"{index}.pnm", view) for index, view in enumerate(views)]
    is_mosaic = sensor == "rggb"
    result = tileproc.depth(
        *map(place.put, views), sensor="rggb" if is_mosaic else None, backend=place.backend
    )
    assert place.holds(result.disparity)
    bayer = ["--bayer", "RGGB"] if is_mosaic else []
    assert_as_run(result, tmp_path / "out", *paths, *bayer, "--backend", place.backend)


@pytest.mark.parametrize("name", ["pair", "quad.distorted", "ring16"])
def test_a_rig_gives_what_run_gives(
    backend: Any, render: Callable[[str], Scene], name: str, tmp_path: Path
) -> None:
    scene = render(name)
    result = tileproc.depth(scene.paths, rig=scene.folder / "rig.json", backend=backend)
    assert_as_run(result, tmp_path, scene.folder, "--backend", backend)
    assert_same(result.depth_m, read(tmp_path / "depth.tif"))


def test_options_are_those_of_run(pair: Scene, tmp_path: Path) -> None:
    rig = Rig.rectified([(-1, 0), (0, 0)])
    result = tileproc.depth(pair.views, rig=rig, range_px=(2, 20), align=False)
    options = "--positions", "-1,0 0,0", "--range", "2:20", "--no-align"
    assert_as_run(result, tmp_path / "a", *pair.paths, *options)
    assert result.report.searched == tileproc.Range(2, 20)
    moved = tileproc.depth(pair.views, rig=replace(pair.rig, reference="centre"))
    assert_as_run(moved, tmp_path / "b", pair.folder, "--reference", "centre")


def test_a_scene_correlates_as_run_does(backend: Any, quad: Scene, tmp_path: Path) -> None:
    command("run", quad.folder, "--outputs", "correlation", "--backend", backend, "-o", tmp_path)
    result = tileproc.depth(quad.views, rig=quad.rig, outputs="correlation", backend=backend)
    assert_same(result.correlation, np.load(tmp_path / "correlation.npy"))
    assert result.settings is not None
    assert result.settings.noise > 0
    assert result.disparity is None


def test_depth_and_points_are_true(place: Place, pair: Scene) -> None:
    (focal, _), (x, y) = pair.rig.view.lens.focal_px, pair.rig.view.lens.principal_px  # type: ignore[misc]
    lens = Lens(focal, (x, y))
    rig = Rig([Camera(lens, Pose((1, 2, 3))), Camera(lens, Pose((1.15, 2, 3)))])
    result = tileproc.depth(*map(place.put, pair.views), rig=rig, backend=place.backend)
    assert place.holds(result.depth_m)
    assert place.holds(result.points_m)
    depth, truth = host(result.depth_m), read(pair.folder / "truth-depth.tif")
    assert np.mean(np.abs(depth / truth - 1) < 0.1) > 0.6
    rows, columns = np.indices(depth.shape) + 0.5
    rays = np.dstack([(columns - x) / focal, (rows - y) / focal, np.ones(depth.shape)])
    expected = rays * depth[..., None] + (1, 2, 3)
    np.testing.assert_allclose(host(result.points_m), expected, rtol=1e-4, atol=1e-4)
    with pytest.raises(ValueError, match="lenses"):
        Rig.rectified(size=(32, 32)).view.depth_m([1.0])


def test_vectors_as_users_have_them() -> None:
    lens = Lens(500, (1, 2), np.array([[0.1, 0.2, 0, 0, 0.3]]))
    assert lens == Lens((500, 500), [1, 2], (0.1, 0.2, 0, 0, 0.3))
    assert Pose(np.array([[1.0], [2], [3]])).position_m == (1, 2, 3)
    wrong: Any
    for wrong in ({"position_m": 0.15}, {"rotation": (0, 0, 0.1)}):
        with pytest.raises(TypeError, match="expected a sequence"):
            Pose(**wrong)
    with pytest.raises(ValueError, match="position_m has 2 entries, expected 3"):
        Pose((1, 2))
    with pytest.raises(tileproc.ArgumentError):
        Kernels.from_taps(16, np.zeros((0, 3, 1, 3, 3)))


def test_a_pictures_levels_are_used(pair: Scene, tmp_path: Path) -> None:
    views = [as_sensor(view, "rggb") + 64 for view in pair.views]
    pictures = [tileproc.Picture(view, "rggb", (64, 64, 64), 2500, (2, 1, 1.5)) for view in views]
    paths = [write_pnm(tmp_path / f"{index}.pnm", view) for index, view in enumerate(views)]
    told = "--bayer", "RGGB", "--black", 64, "--white", 2500, "--white-balance", "2,1,1.5"
    assert_as_run(tileproc.depth(pictures), tmp_path / "out", *paths, *told)
    with pytest.raises(ValueError, match="sensors"):
        tileproc.depth(pictures, sensor="bggr")
    with pytest.warns(UserWarning, match="Bayer"):
        Rig.rectified().fitted(views)


def test_a_saved_rig_is_the_one_that_import_saves(
    render: Callable[[str], Scene], tmp_path: Path
) -> None:
    scene = render("quad.distorted")
    command("rig", "import", scene.folder / "rig.json", "-o", tmp_path / "theirs.json")
    pickle.loads(pickle.dumps(scene.rig)).save(tmp_path / "ours.json")
    ours, theirs = (json.loads(path.read_text()) for path in sorted(tmp_path.glob("*s.json")))
    assert ours == theirs
    (tmp_path / "mine.json").write_text("mine")
    with pytest.raises(OSError, match=r"mine\.json"):
        scene.rig.save(tmp_path / "mine.json")
    assert (tmp_path / "mine.json").read_text() == "mine"


def test_a_rig_from_code_serves_run(pair: Scene, tmp_path: Path) -> None:
    taps = np.zeros((18, 23, 1, 3, 3))
    taps[..., 1, :] = 0.25, 0.5, 0.25
    mask = np.ones(pair.views[0].shape, bool)
    mask[:60, :80] = False
    flat = np.linspace(0.8, 1.2, 48).reshape(6, 8)
    levels = Conditioning(black=3, white=250, gain=1.5, flat=flat, mask=mask, defects=[(99, 70)])
    kernels = Kernels.from_taps(16, taps)
    cameras = [Camera(position=(u, 0), kernels=kernels, conditioning=levels) for u in (0, 1)]
    rig = Rig(cameras, (322, 243), "mono")
    rig.save(tmp_path / "rig.json")
    result = tileproc.depth(pair.views, rig=rig)
    assert np.isnan(result.disparity[:40, :40]).all()
    loaded = tileproc.depth(pair.views, rig=tmp_path / "rig.json")
    assert_as_run(loaded, tmp_path / "out", *pair.paths, "--rig", tmp_path / "rig.json")
    np.testing.assert_allclose(result.disparity, loaded.disparity, atol=0.01)  # files hold taps


def test_another_tools_calibration(pair: Scene, tmp_path: Path) -> None:
    path = tmp_path / "calib.txt"
    path.write_text(
        "cam0=[300 0 160; 0 300 120; 0 0 1]\ncam1=[300 0 162; 0 300 120; 0 0 1]\n"
        "doffs=2\nbaseline=150\nwidth=322\nheight=243\nndisp=40\n"
    )
    view = Rig.load(path).view
    assert (view.baseline_m, view.disparity_offset_px) == pytest.approx((0.15, 2))
    result = tileproc.depth(pair.views, rig=path)
    assert_as_run(result, tmp_path / "out", *pair.paths, "--rig", path)


def test_alignment_finds_a_tilt(backend: Any, pair: Scene, tmp_path: Path) -> None:
    (first, second), turn = pair.rig.cameras, 0.01
    rotation = np.round([[1, 0, 0], [0, np.cos(turn), -turn], [0, turn, np.cos(turn)]], 4)
    second = replace(second, pose=replace(second.pose, rotation=rotation))
    drifted = replace(pair.rig, cameras=[first, second])
    aligned = tileproc.align_rig([pair.views], rig=drifted, backend=backend)
    assert aligned.verdicts[1][0] == "solved"
    assert aligned.rms_after_px < aligned.rms_before_px / 10
    np.testing.assert_allclose(aligned.rig.cameras[1].pose.rotation, np.eye(3), atol=3e-4)

    drifted.save(tmp_path / "drifted.json")
    rig = "--rig", tmp_path / "drifted.json", "--backend", backend
    command("calibrate", "align", *pair.paths, *rig, "-o", tmp_path / "out")
    theirs = Rig.load(tmp_path / "out/rig.json").cameras[1].pose.rotation
    np.testing.assert_allclose(aligned.rig.cameras[1].pose.rotation, theirs, atol=1e-9)

    sky = tileproc.Region(120, 0, 80, 40, kind="disparity", value=2)
    fixed = tileproc.align_rig([pair.paths], rig=drifted, regions=[sky], backend=backend)
    found = tileproc.depth(pair.views, rig=fixed.rig, backend=backend).disparity
    assert np.nanmedian(found[:40, 120:200]) == pytest.approx(2, abs=0.3)
    with pytest.raises(tileproc.FitError):
        tileproc.align_rig([np.full((2, 128, 128), 9, np.uint8)], backend=backend)


def test_failures_are_fitting_exceptions(pair: Scene, tmp_path: Path) -> None:
    left, right = pair.views
    with pytest.raises(OSError, match=r"missing\.png: No such file"):
        tileproc.read_picture(tmp_path / "missing.png")
    with pytest.raises(tileproc.FormatError, match=r"scene\.json"):
        tileproc.read_picture(pair.folder / "scene.json")
    with pytest.raises(RuntimeError, match="cannot use CUDA device 99"):
        tileproc.Context(backend="cuda", device=99)
    with pytest.raises(ValueError, match="camera 1: the image is 300x243"):
        tileproc.depth(left, right[:, :300])
    with pytest.raises(ValueError, match=r"camera 1: pixel \(0, 0\) is NaN"):
        tileproc.depth(left * 1.0, right * np.nan)
    with pytest.raises(ValueError, match="principal point suggests about 644x486"):
        lens = Lens(600, (322, 243))
        tileproc.depth(left, right, rig=Rig([Camera(lens), Camera(lens, Pose((1, 0, 0)))]))
    with pytest.raises(ValueError, match="found 3 views"):
        tileproc.depth(left, right, left)
    with pytest.raises(ValueError, match="17 cameras"):
        tileproc.Context(Rig.rectified([(u, 0) for u in range(17)], (32, 32)))
    with pytest.raises(ValueError, match=r"spectra has the shape \(3, 3, 1, 4, 8, 8\)"):
        kernels = Kernels(16, np.zeros((3, 3, 1, 4, 8, 8)))
        tileproc.Context(Rig([Camera(position=(0, 0), kernels=kernels)], (32, 32), "rgb"))
    with pytest.raises(TypeError, match="thread"):
        tileproc.Context(thread=2)  # type: ignore[call-arg]
