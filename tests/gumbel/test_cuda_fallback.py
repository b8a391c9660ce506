"""The Python side of CUDA, with the emulator as the module and CPU tensors posing as a GPU's."""

import sys
from types import SimpleNamespace

import pytest
import torch

from stgs_lab.gumbel import _fused, _gpu
from tests.gumbel import reference
from tests.gumbel.passes import run_passes


class OnGpu(torch.Tensor):
    is_cpu, is_cuda = False, True

    def get_device(self):
        return 0


class Generator:
    seed = offset = 0

    def initial_seed(self):
        return self.seed

    def get_offset(self):
        return self.offset

    def set_offset(self, offset):
        assert offset % 4 == 0  # as torch demands
        self.offset = offset


@pytest.fixture
def gpu(monkeypatch, emulated_cuda):
    emulated_cuda.configure(132, False, False)
    state = SimpleNamespace(capturing=False, generator=Generator(), calls=0, error=0.0)

    def forward(logits, tau, source, out, hard, stream):
        assert stream == 1234
        state.calls += 1
        emulated_cuda.forward(logits, tau, source, out, hard, stream)
        torch.from_dlpack(out).add_(state.error)

    state.module = SimpleNamespace(forward=forward, backward=emulated_cuda.backward)
    monkeypatch.setitem(sys.modules, "stgs_lab._cuda", state.module)
    for name, value in [("_kernels", {}), ("_faults", {}), ("any_fault", False)]:
        monkeypatch.setattr(_gpu, name, value)
    monkeypatch.setattr(_gpu, "_device", lambda index: torch.device("cpu"))
    monkeypatch.setattr(_gpu, "stream", lambda index: 1234)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: state.capturing)
    monkeypatch.setattr(torch.cuda, "default_generators", (state.generator,))
    return state


def sample_and_check(source=None):
    logits, tau, grad = reference.example(4, 11, torch.float32, "masked")
    source = _fused.draw(logits.as_subclass(OnGpu)) if source is None else source
    results = run_passes(logits.as_subclass(OnGpu), tau, source, grad)
    is_key = isinstance(source, int) or source.ndim == 0
    noise = reference.noise(int(source), logits.shape) if is_key else source
    reference.assert_passes_match(logits, tau, noise, grad, **results)
    return source


def test_the_check_runs_once_and_leaves_the_generators_alone(gpu):
    state = torch.get_rng_state()
    assert _gpu.kernels(0) is gpu.module
    assert torch.equal(torch.get_rng_state(), state)
    assert gpu.generator.offset == 0
    calls = gpu.calls
    assert calls > 0
    sample_and_check()
    assert gpu.calls == calls + 2
    assert not _gpu.any_fault


def test_keys_follow_the_generators_state(gpu):
    keys = []
    for seed in (0, 1, 4, 2**64 - 1, 0):
        gpu.generator.seed, gpu.generator.offset = seed, 0
        keys += [sample_and_check(), sample_and_check()]
    assert keys[:2] == keys[-2:]
    assert len(set(keys)) == 8


def test_a_capture_never_runs_the_check_or_reads_the_generator(gpu):
    gpu.capturing = True
    assert sample_and_check().is_floating_point()
    assert gpu.calls == 0
    gpu.capturing = False
    assert _gpu.kernels(0) is gpu.module
    gpu.capturing = True
    assert sample_and_check().dtype == torch.int64
    assert gpu.generator.offset == 0


def refuse(*arguments):
    raise RuntimeError("CUDA error: the driver is too old")


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (lambda gpu: setattr(gpu, "error", 0.01), "disagrees with torch"),
        (lambda gpu: setattr(gpu, "error", torch.nan), "disagrees with torch"),
        (lambda gpu: setattr(gpu.module, "backward", refuse), "driver is too old"),
        (lambda gpu: sys.modules.update({"stgs_lab._cuda": None}), "built without nvcc"),
    ],
)
def test_a_faulty_module_warns_once_and_plain_torch_takes_over(gpu, trouble, message):
    trouble(gpu)
    with pytest.warns(RuntimeWarning, match=f"plain torch operations on cuda:0: .*{message}"):
        sample_and_check()
    calls = gpu.calls
    sample_and_check()  # A second warning would be an error.
    sample_and_check(torch.tensor(99))  # A graph that was compiled before the fault brings a key.
    assert gpu.calls == calls
    assert _gpu.any_fault


def test_running_out_of_memory_does_not_condemn_the_kernels(gpu):
    def full(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory")

    working, gpu.module.forward = gpu.module.forward, full
    with pytest.raises(torch.OutOfMemoryError):
        _gpu.kernels(0)
    gpu.module.forward = working
    assert _gpu.kernels(0) is gpu.module


@pytest.mark.parametrize("error", [0.0, 0.5])
def test_info_says_which_path_a_gpu_takes(gpu, cli, monkeypatch, error):
    gpu.error, gpu.module.__spec__ = error, object()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: "Emulated")
    result = cli("info").stdout
    assert "Emulated" in result
    assert ("built, not in use: the kernel disagrees" if error else "built, in use") in result
    assert cli("info", "--json").json["cuda_kernel_in_use"] == (not error)
