"""Starting the linear head from a pairwise logistic regression on the frozen encoder."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from tqdm import trange

from detector.model.device import autocast
from detector.model.network import Network, pad
from detector.model.recipe import Recipe
from detector.training.sampling import Batches


@torch.no_grad()
def fit_probe(network: Network, batches: Batches, recipe: Recipe, device: torch.device, precision: torch.dtype) -> None:
    network.eval()
    count = -(-recipe.probe_pairs // (recipe.batch_size // 2))
    with autocast(device, precision):
        # Negative steps are batches that training never draws.
        features = torch.cat(
            [
                network.features(*pad(batches.at(-1 - i).source[0], device))
                for i in trange(count, desc="probe", leave=False, disable=None)
            ]
        )  # [2 * pairs, width], alternating human and machine
    network.center.copy_(features.mean(0))
    network.spread.copy_(features.std(0).clamp(min=1e-4))
    differences = ((features[1::2] - features[0::2]) / network.spread).cpu().numpy()
    # Both orders of each pair, at half of C = 0.01 each, give the regression its two classes.
    regression = LogisticRegression(C=0.005, fit_intercept=False, max_iter=500)
    regression.fit(np.concatenate([differences, -differences]), np.repeat([1, 0], len(differences)))
    network.classifier.load_state_dict({"0.weight": torch.from_numpy(regression.coef_), "0.bias": torch.zeros(1)})
