"""Reconstructs the rendered flight, loads each file with an independent reader, measures it against
the scene's description, and draws the mesh from new viewpoints."""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import plyfile  # type: ignore[import-not-found]
import pycolmap  # type: ignore[import-not-found]
import trimesh  # type: ignore[import-not-found]
from PIL import Image  # type: ignore[import-not-found]
from rasterise import Array, Canvas, Mesh
from running import SOURCE, add_program_option, run_program
from scipy.spatial.transform import Rotation  # type: ignore[import-untyped]

# The description's Y points down, so upright is half a turn about X.
GLTF_FROM_WORLD = np.diag([1.0, -1, -1])
# Eyes and their targets, in glTF's axes: far to the side of the flight, and high above it.
VIEWS = (((5, 2, 1), (0, -1, -15)), ((-6, 9, 2), (0, -3, -17)))


@dataclass
class Truth:
    from_model: Array
    disparity_px_m: float  # a point's disparity times its depth


def check(name: str, value: float, limit: float) -> bool:
    is_met = bool(value <= limit)
    print(f"{name:58} {value:9.3g}  (at most {limit:g}){'' if is_met else '  FAILED'}")
    return is_met


def read_poses(path: Path) -> Array:
    rows = np.loadtxt(path)
    poses = np.tile(np.eye(4), (len(rows), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = Rotation.from_quat(rows[:, 4:]).as_matrix(), rows[:, 1:4]
    return poses


def true_planes() -> Array:
    """Each n has n . p = 1 on a surface that stands still, the sky apart."""
    scene = json.loads((SOURCE / "scenes/flight.json").read_text())
    centre, focal = np.array([scene["width"], scene["height"]]) / 2, scene["focal"]
    named: dict[str, Array] = {}
    planes = []
    for surface in scene["surfaces"]:
        at, slant = np.array(surface.get("at", [0, 0])) - centre, surface.get("slant", [0, 0])
        disparity = surface.get("disparity", 0)
        disparity += named[surface["on"]] @ [*at, 1] if "on" in surface else 0
        plane = named[surface.get("name", "")] = np.array([*slant, disparity - at @ slant])
        if "velocity" not in surface and surface.get("name") != "sky":
            planes.append(plane * [1, 1, 1 / focal] / scene["baseline"])
    return np.array(planes)


def check_places(name: str, places: Array, truth: Truth) -> bool:
    """In pixels, a distance is the disparity that it would change if it were along the ray."""
    places, planes = trimesh.transform_points(places, truth.from_model), true_planes()
    metres = (np.abs(places @ planes.T - 1) / np.linalg.norm(planes, axis=1)).min(axis=1)
    pixels = metres * truth.disparity_px_m / (places**2).sum(axis=1)
    print(f"{len(places)} {name}, a median of {1000 * np.median(metres):.1f} mm from the truth")
    is_near = check("  median distance, px", float(np.median(pixels)), 0.05)
    return is_near & check("  99th percentile, px", float(np.percentile(pixels, 99)), 0.3)


def check_colmap(folder: Path, poses: Array, truth: Truth) -> bool:
    text, binary = pycolmap.Reconstruction(), pycolmap.Reconstruction()
    text.read_text(folder)
    binary.read_binary(folder)
    is_met = True
    for name, model in (("text", text), ("binary", binary)):
        model.update_point_3d_errors()
        print(f"COLMAP {name}: {model.num_images()} images, {model.num_points3D()} points")
        centres = [model.images[2 * i + 1].projection_center() for i in range(len(poses))]
        is_met &= check(
            "  mean reprojection error, px", model.compute_mean_reprojection_error(), 1e-6
        )
        # An image's pose is that of its middle row, 10 ms into the scene.
        apart = np.linalg.norm(centres - poses[:, :3, 3], axis=1).max()
        is_met &= check("  camera 0 from the trajectory, m", apart, 0.03)
    places = np.array([point.xyz for point in text.points3D.values()])
    return is_met & check_places("sparse points", places, truth)


def read_meshes(path: Path) -> list[Mesh]:
    """trimesh counts v from the bottom."""
    return [
        Mesh(
            mesh.triangles,
            (mesh.visual.uv * [1, -1] + [0, 1])[mesh.faces],
            np.asarray(mesh.visual.material.baseColorTexture),
        )
        for mesh in trimesh.load_scene(path).dump()
    ]


def draw(meshes: list[Mesh], truth_from_model: Array, path: Path) -> None:
    pictures = []
    for view in VIEWS:
        ends = trimesh.transform_points(view @ GLTF_FROM_WORLD, np.linalg.inv(truth_from_model))
        eye, target = ends @ GLTF_FROM_WORLD
        canvas = Canvas(eye, target, (1200, 640), 800)
        for mesh in meshes:
            canvas.draw(mesh)
        pictures.append(canvas.pixels)
    Image.fromarray(np.vstack(pictures)).save(path)
    print(f"The mesh is drawn in {path}, with magenta where it has nothing.")


def check_model(folder: Path, flight: Path, picture: Path) -> bool:
    poses = read_poses(folder / "trajectory.txt")
    true_poses = read_poses(flight / "truth-trajectory.txt")
    rig = json.loads((flight / "rig.json").read_text())
    focal_px = rig["cameras"][0]["lens"]["focal_px"][0]
    truth = Truth(true_poses[0] @ np.linalg.inv(poses[0]), focal_px * rig["baseline_m"])
    misses = np.linalg.norm((truth.from_model @ poses - true_poses)[:, :3, 3], axis=1)
    path_m = np.linalg.norm(np.diff(true_poses[:, :3, 3], axis=0), axis=1).sum()
    is_met = check("Trajectory: worst position, % of the path", 100 * misses.max() / path_m, 0.2)
    is_met &= check_colmap(folder, poses, truth)

    cloud = plyfile.PlyData.read(folder / "cloud.ply")["vertex"]
    places = np.column_stack([cloud[axis] for axis in "xyz"])
    is_met &= check_places("points", places, truth)

    meshes = read_meshes(folder / "mesh.glb")
    middles = np.vstack([mesh.corners.mean(axis=1) for mesh in meshes]) @ GLTF_FROM_WORLD
    is_met &= check_places("triangles", middles, truth)
    draw(meshes, truth.from_model, picture)
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--scale", default="1", help="of the flight's frames")
    add("--flight", type=Path, help="what 'tileproc synth flight' wrote, to save rendering it")
    add("--model", type=Path, help="what 'tileproc reconstruct' made of it")
    add("--picture", type=Path, default=SOURCE / "build/mesh.png", help="where to draw the mesh")
    add_program_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        flight, model = options.flight or Path(scratch), options.model or Path(scratch) / "model"
        if not options.flight:
            run_program(options.program, "synth", "flight", "--scale", options.scale, "-o", flight)
        if not options.model:
            inputs = [*sorted(flight.glob("camera-*")), "--rig", flight / "rig.json"]
            run_program(options.program, "reconstruct", *inputs, "--rate", "20", "-o", model)
        is_met = check_model(model, flight, options.picture)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
