"""Training's int8 matrices on the CPU."""

import pytest
import torch
from torch import nn

from detector.model.checkpoint import OTHER_LANGUAGES, Checkpoint, bundled_folder
from detector.model.network import Network
from detector.training import int8
from support import relative_gap, run

CPU = torch.device("cpu")
pytestmark = pytest.mark.skipif(not int8.cpu_has_int8(), reason="needs AVX2")


@pytest.fixture
def step(train, monkeypatch):
    """One step, as on a CPU without bfloat16."""
    monkeypatch.setattr("detector.training.run.training_precision", lambda _: torch.float32)
    return [*train, "--max-steps", 1, "--probe-pairs", 0, "--clip-norm", 0, "--out"]


def test_each_token_keeps_its_precision_whatever_its_size_and_neighbours():
    torch.manual_seed(0)
    linear = nn.Linear(64, 48).requires_grad_(False)
    sizes = torch.logspace(-8, 4, 20)[:, None]
    inputs, upstream = torch.randn(20, 64, requires_grad=True), torch.randn(20, 48) * sizes
    layer = int8.Int8Linear(linear, torch.randn(100, 64))
    results = [(out := module(inputs), *torch.autograd.grad(out, inputs, upstream)) for module in (layer, linear)]
    for rounded, exact in zip(*results, strict=True):
        assert ((rounded - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03
    assert layer(inputs[:1]).equal(results[0][0][:1])


def test_the_largest_values_do_not_overflow_and_padding_stays_zero():
    rows = torch.tensor([[1.0], [-1.0], [0.0]]).expand(3, 3072)
    torch.testing.assert_close(int8.Int8Matrix(torch.ones(3072, 16)).product(rows), 3072 * rows[:, :16])


def test_a_step_has_nearly_the_float32_gradient(step, tmp_path):
    assert "with int8" in run(*step, tmp_path / "int8").stderr
    assert "with float32" in run(*step, tmp_path / "exact", "--reduced-precision", "false").stderr
    assert 0 < relative_gap(tmp_path / "exact", tmp_path / "int8") < 0.05


def test_a_failed_self_check_gives_float32(step, tmp_path, monkeypatch):
    run(*step, tmp_path / "exact", "--reduced-precision", "false")
    monkeypatch.setattr(int8, "TOLERANCE", 0)
    messages = run(*step, tmp_path / "failed").stderr
    assert "Warning: int8 moves" in messages
    assert "with float32" in messages
    assert relative_gap(tmp_path / "exact", tmp_path / "failed") == 0


@pytest.mark.parametrize(
    ("folder", "steps", "passes"), [("", 127, True), (OTHER_LANGUAGES, 127, True), ("", 200, False)]
)
def test_the_self_check_passes_real_encoders_and_catches_an_overflow(monkeypatch, folder, steps, passes):
    monkeypatch.setattr(int8, "INPUT_STEPS", steps)
    checkpoint = Checkpoint.open(bundled_folder() / folder)
    assert int8.use_int8(Network(checkpoint.config.recipe, checkpoint.encoder, CPU), checkpoint.windower) == passes
