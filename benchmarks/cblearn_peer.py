"""Times one of cblearn's estimators. It runs in an environment of its own, since cblearn needs an older NumPy.

Arguments: the estimator's name, the dimensions, an .npy file of triplets, and an .npy file for the embedding.
"""

import sys
import time

import numpy as np
from cblearn import embedding
from threadpoolctl import threadpool_limits

name, axes, source, target = sys.argv[1:]
triplets = np.load(source)
estimator = getattr(embedding, name)(n_components=int(axes), random_state=0)
if "n_init" in estimator.get_params():
    estimator.set_params(n_init=1)
with threadpool_limits(1):
    start = time.process_time()
    points = estimator.fit_transform(triplets)
    print(time.process_time() - start)
np.save(target, points)
