"""Arrays as users have them, streams, threads and lifetimes."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from support import Place, Scene, assert_same, host
from tileproc._call import Call
from tileproc._native import ffi

import tileproc

RGB = np.random.default_rng(1).integers(0, 256, (2, 40, 56, 3)).astype(np.uint16)
RIG = tileproc.Rig.rectified(size=(56, 40), sensor="rgb")
PADDED = np.pad(RGB, ((0, 0), (3, 3), (5, 5), (0, 0)))


def images(context: tileproc.Context, views: Any) -> Any:
    return context.process(views, "images", disparity=1.5).images


def read_only(array: Any) -> Any:
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array: Any) -> Any:
    return np.frombuffer(b" " + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def only(array: Any, *names: str) -> Any:
    """An array of some other library, which offers just these attributes."""
    attributes = {name: getattr(array, name) for name in names}
    for name in attributes.keys() & DLPACK:
        attributes[name] = lambda _, *args, own=attributes[name], **kwargs: own(*args, **kwargs)
    return type("Foreign", (), {"array": array, **attributes})()


DLPACK = "__dlpack__", "__dlpack_device__"
# From a function that puts an array in its place, to the views of RGB.
ANYWHERE: dict[str, Callable[[Any], Any]] = {
    "stack": lambda put: put(RGB),
    "uint8": lambda put: put(RGB.astype(np.uint8)),
    "int64": lambda put: put(RGB.astype(np.int64)),
    "float16": lambda put: put(RGB.astype(np.float16)),
    "float64": lambda put: put(RGB.astype(np.float64)),
    "cropped": lambda put: put(PADDED)[:, 3:-3, 5:-5],
    "every other column": lambda put: put(RGB.repeat(2, 2))[:, :, ::2],
    "every other row": lambda put: put(RGB.repeat(2, 1))[:, ::2],
    "transposed": lambda put: put(RGB.swapaxes(1, 2).copy()).swapaxes(1, 2),
    "cameras last": lambda put: put(RGB.swapaxes(0, 3).copy()).swapaxes(0, 3),
    "channels first": lambda put: put(RGB.transpose(0, 3, 1, 2).copy()),
    "rgba": lambda put: put(np.concatenate([RGB, RGB[..., :1]], 3)),
}
ON_THE_HOST: dict[str, Callable[[], Any]] = {
    "big-endian": lambda: RGB.astype(">u2"),
    "big-endian floats": lambda: RGB.astype(">f4"),
    "upside down": lambda: RGB[:, ::-1].copy()[:, ::-1],
    "bgr": lambda: RGB[..., ::-1].copy()[..., ::-1],
    "cameras reversed": lambda: RGB[::-1].copy()[::-1],
    "fortran": lambda: np.asfortranarray(RGB),
    "read-only": lambda: read_only(RGB),
    "unaligned": lambda: unaligned(RGB),
    "lists": RGB.tolist,
    "nothing masked": lambda: np.ma.MaskedArray(RGB),
    "dlpack": lambda: [only(view, *DLPACK) for view in RGB],
}


def assert_as_plain(context: tileproc.Context, views: Any) -> None:
    images(context, RGB)
    expected = images(context, list(RGB))
    assert np.abs(expected[0, :, 8:-8, 8:-8] - RGB[0, 8:-8, 8:-8].transpose(2, 0, 1)).max() < 0.1
    for given in (views, list(views)) * 2:
        np.testing.assert_allclose(
            host(images(context, given)), expected, atol=0.02, equal_nan=False
        )


@pytest.mark.parametrize("form", ANYWHERE)
def test_any_layout_of_any_library(place: Place, form: str) -> None:
    assert_as_plain(place.context(RIG), ANYWHERE[form](place.put))


@pytest.mark.parametrize("form", ON_THE_HOST)
def test_any_layout_of_numpy(backend: Any, form: str) -> None:
    assert_as_plain(tileproc.Context(RIG, backend=backend), ON_THE_HOST[form]())


def test_usable_arrays_are_not_copied(place: Place) -> None:
    padded, call = place.put(PADDED), Call(0 if place.backend == "cuda" else None)
    kind, cropped = call.take(padded[:, 3:-3, 5:-5])
    for views in (cropped, list(cropped)):
        pixels = call.views(views, 2)[1].pixels
        assert int(ffi.cast("uintptr_t", pixels)) == kind.address(padded[1, 3:, 5:])


def test_a_repeated_job_follows_its_arrays(place: Place) -> None:
    """The second call on a layout only puts new addresses into the first one's job."""
    context, scenes = place.context(RIG), [RGB, RGB[::-1] + 9, RGB[[1, 1]]]
    for arrange in (place.put, lambda scene: [place.put(view) for view in scene]):
        for step, scene in enumerate(scenes):
            job: Any = {
                "disparity": place.put(np.array([step, 1], np.float32)),
                "tiles": [(step, 1), (3, 2)],
            }
            given = place.put(np.zeros((2, 3, 40, 56), np.float32))
            found = context.process(arrange(scene), "spectra", out={"images": given}, **job)
            expected = place.context(RIG).process(scene, ["spectra", "images"], **job)
            assert found.images is given
            assert_same(given, expected.images)
            assert_same(found.spectra, expected.spectra)
    assert len(context._prepare.__self__._replays) == 2  # type: ignore[attr-defined]

    memory = place.put(np.ones(3 * RGB.size, np.float32))
    views, apart = memory[: RGB.size].reshape(RGB.shape), memory[RGB.size : 2 * RGB.size]
    context.process(views, out={"images": apart.reshape(2, 3, 40, 56)})
    with pytest.raises(ValueError, match="shares memory"):
        context.process(
            views, out={"images": memory[RGB.size - 1 :][: RGB.size].reshape(2, 3, 40, 56)}
        )


def test_what_is_no_image_is_refused() -> None:
    context = tileproc.Context(RIG)
    wrong: Any
    for wrong in (RGB * 1j, RGB.astype(str), np.ma.masked_less(RGB, 9), [None, None], ["a", "b"]):
        with pytest.raises(TypeError, match=r"expected real numbers|masked"):
            images(context, wrong)
    for wrong in (RGB[0], RGB[:1], RGB[..., :2], RGB[..., 0], RGB[:, :0], RGB[None], 7, [1, 2]):
        with pytest.raises(ValueError, match=r"expected|channels"):
            images(context, wrong)
    with pytest.raises(ValueError, match="pixel type differs"):
        images(context, [RGB[0], RGB[1].astype(np.uint8)])
    context.process(RGB, out={"images": images(context, RGB)})
    with pytest.raises(ValueError, match="read-only"):
        context.process(RGB, out={"images": read_only(images(context, RGB))})


def test_tensors_of_a_model(backend: Any) -> None:
    torch = pytest.importorskip("torch", reason="torch is not installed")
    context = tileproc.Context(RIG, backend=backend)
    tensor = torch.tensor(RGB.astype(np.float32), device=backend, requires_grad=True)
    for views in (tensor, tensor.double(), tensor.bfloat16(), (-1j * tensor).conj().imag):
        assert_as_plain(context, views)
        assert tileproc.Rig.rectified().fitted(views).size == (56, 40)
    context.process(tensor, out={"images": images(context, tensor)})
    with pytest.raises(ValueError, match="requires grad"):
        context.process(tensor, out={"images": images(context, tensor).requires_grad_()})
    with pytest.raises(TypeError, match="meta"):
        images(context, tensor.to("meta"))


def test_gpu_arrays_need_their_gpu(gpu: Place) -> None:
    with pytest.raises(ValueError, match="on GPU 0, but the work is on the CPU"):
        images(tileproc.Context(RIG, backend="cpu"), gpu.put(RGB))


def test_gpu_arrays_of_other_libraries(gpus: list[Place]) -> None:
    context = gpus[0].context(RIG)
    for own, other in (gpus, gpus[::-1]):
        view = other.put(RGB[1])
        for second in (view, only(view, *DLPACK), only(view, "__cuda_array_interface__"), RGB[1]):
            assert_as_plain(context, [own.put(RGB[0]), second])
            assert_as_plain(context, [RGB[0], second])
        given = other.put(np.zeros((2, 3, 40, 56), np.float32))
        context.process(own.put(RGB), disparity=1.5, out={"images": given})
        assert_same(given, images(context, RGB))


def test_work_follows_the_current_stream(gpu: Place, pair: Scene) -> None:
    """Each stream is kept busy before it writes the views, so work on another would read zeros."""
    xp, context = gpu.module, gpu.context(pair.rig)
    is_torch = xp.__name__ == "torch"
    source, busy = gpu.put(np.stack(pair.views)), gpu.put(np.ones(1 << 27, np.float32))
    settings = context.measure_settings(source)
    expected = host(context.process(source, "texture", settings=settings).texture)
    results = []
    for _ in range(3):
        stream = xp.cuda.Stream() if is_torch else xp.cuda.Stream(non_blocking=True)
        with xp.cuda.stream(stream) if is_torch else stream:
            views = xp.zeros_like(source)
            for _ in range(100):
                busy += 1
            views += source
            results.append(
                (stream, context.process(views, "texture", settings=settings).texture * 1)
            )
    assert not (stream.query() if is_torch else stream.done), "the call waited"
    for stream, texture in results:
        stream.synchronize()
        assert_same(texture, expected)


def test_threads_may_share_a_context_and_close_it(place: Place) -> None:
    context, scenes = place.context(RIG), [place.put(RGB + step) for step in range(4)]
    expected = [host(images(context, scene)) for scene in scenes]

    def work(index: int) -> bool:
        if index == 150:
            context.close()
        try:
            assert_same(images(context, scenes[index % 4]), expected[index % 4])
        except tileproc.ArgumentError as reason:
            assert str(reason) == "the context is closed"
            return False
        return True

    with ThreadPoolExecutor(4) as pool:
        assert 100 < sum(pool.map(work, range(200))) < 200
    context.close()


def test_results_outlive_their_context(place: Place, pair: Scene) -> None:
    with place.context(pair.rig) as context:
        views = place.put(np.stack(pair.views))
        result, expected = context.match(views), host(context.match(views).depth_m).copy()
    del context, views
    gc.collect()
    tileproc.depth(RGB, backend=place.backend)
    assert_same(result.depth_m, expected)
    assert result.report.searched.max_px > 20


def test_other_threads_run_during_a_call() -> None:
    """With so long an interval, the interpreter's lock changes hands only where it is given up."""
    context, usual = tileproc.Context(backend="cpu"), sys.getswitchinterval()
    image, is_done = np.random.default_rng(1).random((600, 600), np.float32), threading.Event()

    def watch() -> bool:
        while not context._lock.locked() and not is_done.wait(1e-4):
            pass
        return context._lock.locked()

    sys.setswitchinterval(100)
    with ThreadPoolExecutor(1) as pool:
        try:
            saw_a_call = pool.submit(watch)
            for _ in range(1000):
                if not saw_a_call.done():
                    context.find_offsets(image, image)
        finally:
            is_done.set()
            sys.setswitchinterval(usual)
    assert saw_a_call.result()


def images_on_two_threads() -> Any:
    return images(tileproc.Context(RIG, backend="cpu", threads=2), RGB)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_work() -> None:
    expected = images_on_two_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(images_on_two_threads).get(60), expected)
