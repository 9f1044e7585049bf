"""Run by the Python of an environment that has rsatoolbox: IN.npz OUT.npz, with raters × pairs and models × pairs."""

import sys
import time

import numpy as np
import rsatoolbox

given = np.load(sys.argv[1])
data = rsatoolbox.rdm.RDMs(given["raters"])
models = [rsatoolbox.model.ModelFixed(str(at), own) for at, own in enumerate(given["models"])]
scores = rsatoolbox.inference.eval_fixed(models, data, method="spearman")
start = time.process_time()
resampled = rsatoolbox.inference.eval_bootstrap(models, data, method="spearman", N=1000)
np.savez(
    sys.argv[2],
    seconds=time.process_time() - start,
    scores=scores.get_means(),
    ceiling=scores.noise_ceiling,
    p_values=resampled.test_pairwise(),
)
