"""Similarity spaces from ratings. Each public name is imported on first use, which keeps `import analysis` quick."""

from importlib import import_module
from typing import Any

_MODULES = {
    "readers.errors": ["StudyError"],
    "study.loading": ["load_study", "make_study"],
    "study.model": ["Study"],
    "study.summary": ["describe"],
    "scaling.estimator": ["MDS"],
    "scaling.classical": ["classical_scaling"],
    "scaling.diagnostics": ["shepard", "stress"],
    "scaling.procrustes": ["align", "procrustes_distance"],
    "hyperplanes.svm": ["linear_svms"],
    "hyperplanes.kappa": ["best_threshold_kappa"],
    "hyperplanes.classifiers": ["MIRA", "Perceptron"],
    "hyperplanes.margin": ["max_margin"],
    "hyperplanes.learners": ["linear_hyperplanes"],
    "measures.agreement": ["rater_agreement"],
    "measures.spaces": ["fit_spaces"],
    "measures.structure": ["check_structure"],
    "measures.dimensionality": ["choose_dimensions", "held_out_pairs"],
    "measures.distances": ["score_distances"],
    "measures.regions": ["score_regions"],
    "measures.directions": ["name_coordinates", "score_directions"],
    "measures.resampling": ["resample_spaces"],
    "measures.robustness": ["score_robustness", "score_stability"],
    "measures.variants": ["compare_variant_spaces", "fit_variant_spaces", "score_variants"],
    "measures.verdicts": ["judge_claims"],
    "measures.hyperplanes": ["compare_learners"],
    "terms.directions": ["find_term_directions", "fit_term_spaces"],
    "terms.questions": ["TermQuestions"],
    "terms.labels": ["predict_labels"],
    "images.encoders": ["encode_pictures"],
    "images.regression": ["predict_held_out"],
    "images.scores": ["score_mappings", "score_picture_baselines"],
    "images.placing": ["fit_placer", "place_pictures"],
    "pipeline.run": ["Run"],
    "pipeline.tables": ["read_table"],
    "report.notebook": ["open_run"],
    "report.build": ["build_report"],
    "cluster": ["connected"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
