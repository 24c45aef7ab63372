"""The paper's equations 1 to 4, and the pairwise term that the default recipe adds."""

import torch
from torch import Tensor
from torch.nn import functional

from detector.model.recipe import Recipe

MMD_BANDWIDTHS = (10, 15, 20, 50)


def nt_xent(original: Tensor, perturbed: Tensor, temperature: float) -> Tensor:
    """Equation 1, as a mean over all 2b anchors. Both inputs are [b, projection]."""
    views = functional.normalize(torch.cat([original, perturbed]))  # [2b, projection]
    similarity = (views @ views.T / temperature).fill_diagonal_(-torch.inf)  # [2b, 2b]
    partner = torch.arange(len(views), device=views.device).roll(len(original))
    return functional.cross_entropy(similarity, partner)


def cross_entropy(machine_logits: Tensor, is_machine: Tensor) -> Tensor:
    """Equation 2. Both inputs are [b]."""
    return functional.binary_cross_entropy_with_logits(machine_logits, is_machine.float())


def mmd(source: Tensor, target: Tensor) -> Tensor:
    """Equation 3, squared and biased, with a sum of Gaussian kernels. [n, projection], [m, projection]"""

    def mean_kernel(a: Tensor, b: Tensor) -> Tensor:
        distances = (a[:, None] - b[None]).square().sum(-1)  # [len(a), len(b)], squared
        return torch.stack([torch.exp(-distances / (2 * width)) for width in MMD_BANDWIDTHS]).sum(0).mean()

    return mean_kernel(source, source) + mean_kernel(target, target) - 2 * mean_kernel(source, target)


def pairwise(machine_logits: Tensor) -> Tensor:
    """Logistic loss on each pair's difference. The input is [2 * pairs], alternating human and machine."""
    return functional.softplus(machine_logits[0::2] - machine_logits[1::2]).mean()


def objective(
    machine_logits: Tensor,  # [2 views, b]
    is_machine: Tensor,  # [b]
    source: Tensor,  # [2 views, b, projection]
    target: Tensor,  # [2 views, target b, projection]
    recipe: Recipe,
) -> dict[str, Tensor]:
    """Equation 4 under "loss", beside its terms."""
    # Without unit length, the projection can lower MMD just by shrinking.
    domains = [functional.normalize(views[0]) if recipe.normalize_mmd else views[0] for views in (source, target)]
    terms = {
        "ce": cross_entropy(machine_logits[0], is_machine),
        "ce_perturbed": cross_entropy(machine_logits[1], is_machine),
        "ctr_source": nt_xent(source[0], source[1], recipe.temperature),
        "ctr_target": nt_xent(target[0], target[1], recipe.temperature),
        "mmd": mmd(*domains),
    }
    loss = (
        (1 - recipe.contrastive_weight) / 2 * (terms["ce"] + terms["ce_perturbed"])
        + recipe.contrastive_weight / 2 * (terms["ctr_source"] + terms["ctr_target"])
        + recipe.mmd_weight * terms["mmd"]
    )
    if recipe.pairwise_weight:
        terms["pairwise"] = pairwise(machine_logits.flatten())
        loss = loss + recipe.pairwise_weight * terms["pairwise"]
    return {"loss": loss} | terms
