"""Each loss against its equation, written out as loops."""

import math

import pytest
import torch

from detector.model.recipe import RECIPES, Recipe
from detector.training.losses import cross_entropy, mmd, nt_xent, objective, pairwise


def draw(*shape, seed=0):
    return torch.randn(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def equation_1(original, perturbed, temperature):
    views, b = [*original, *perturbed], len(original)

    def weight(i, k):
        return math.exp(views[i] @ views[k] / (views[i].norm() * views[k].norm()) / temperature)

    shares = [weight(i, (i + b) % (2 * b)) / sum(weight(i, k) for k in range(2 * b) if k != i) for i in range(2 * b)]
    return -sum(map(math.log, shares)) / (2 * b)


def equation_2(logits, labels):
    probabilities = [1 / (1 + math.exp(-logit)) for logit in logits]
    return -sum(math.log(p if y else 1 - p) for p, y in zip(probabilities, labels, strict=True)) / len(labels)


def equation_3(source, target):
    def mean_kernel(left, right):
        total = sum(math.exp(-(math.dist(x, y) ** 2) / (2 * a)) for x in left for y in right for a in (10, 15, 20, 50))
        return total / (len(left) * len(right))

    return mean_kernel(source, source) + mean_kernel(target, target) - 2 * mean_kernel(source, target)


@pytest.mark.parametrize("temperature", [0.1, 0.5])
def test_nt_xent_is_equation_1(temperature):
    original, perturbed = draw(2, 5, 7)
    assert nt_xent(original, perturbed, temperature).item() == pytest.approx(
        equation_1(original, perturbed, temperature)
    )


def test_cross_entropy_is_equation_2():
    logits, labels = draw(6).float(), torch.tensor([0, 1, 1, 0, 0, 1], dtype=torch.bool)
    assert cross_entropy(logits, labels).item() == pytest.approx(equation_2(logits, labels))


def test_mmd_is_equation_3():
    source, target = draw(5, 7), 1 + draw(3, 7, seed=1)
    assert mmd(source, target).item() == pytest.approx(equation_3(source, target))
    assert mmd(source, source).item() == pytest.approx(0)


def test_the_pairwise_term_rewards_the_machine_text_scoring_higher():
    expected = (math.log(1 + math.exp(-3)) + math.log(1 + math.exp(1))) / 2
    assert pairwise(torch.tensor([-1.0, 2.0, 5.0, 4.0])).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    "recipe", [RECIPES["paper"], Recipe(contrastive_weight=0.2, mmd_weight=3, normalize_mmd=False, pairwise_weight=0)]
)
def test_the_objective_is_equation_4(recipe):
    logits, labels = draw(2, 4).float(), torch.tensor([False, True] * 2)
    source, target = draw(2, 4, 7), draw(2, 3, 7, seed=1)
    expected = (
        (1 - recipe.contrastive_weight) / 2 * (equation_2(logits[0], labels) + equation_2(logits[1], labels))
        + recipe.contrastive_weight / 2 * (equation_1(*source, 0.5) + equation_1(*target, 0.5))
        + recipe.mmd_weight * equation_3(source[0], target[0])
    )
    assert objective(logits, labels, source, target, recipe)["loss"].item() == pytest.approx(expected)


def test_shrinking_the_projection_does_not_lower_the_default_mmd():
    logits, labels, source, target = draw(2, 4).float(), torch.tensor([False, True] * 2), draw(2, 4, 7), draw(2, 3, 7)
    full, shrunk = (objective(logits, labels, s * source, s * target, Recipe())["mmd"].item() for s in (1, 0.01))
    assert shrunk == pytest.approx(full)
