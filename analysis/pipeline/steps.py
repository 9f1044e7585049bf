"""Every step of the report, with all that its result depends on.

A step is a public function of `analysis`. Its arguments are the study, `n_jobs`, `cache`, and tables of earlier steps,
by name. It sees only the parts of the study and the parameters listed here, and the ratings or documents.
"""

from typing import NamedTuple


class Step(NamedTuple):
    function: str
    tables: str  # what it returns, in order
    needs: str = "ratings"  # without these it is skipped
    reads: str = ""  # fields of Study
    parameters: str = ""
    saved: bool = True  # False for bulky intermediate results


_SCALING = "dimensions n_init seed level ties aggregate"
_CLASSES = "features named_classes"

STEPS = [
    Step("rater_agreement", "raters ceiling", "raters", parameters="seed"),
    Step("fit_spaces", "spaces stress item_stress", parameters=_SCALING),
    Step("check_structure", "structure", parameters="seed aggregate"),
    Step("held_out_pairs", "held_out_taus", parameters=f"{_SCALING} n_folds"),
    Step("choose_dimensions", "dimensionality"),
    Step(
        "score_picture_baselines",
        "picture_baselines",
        "ratings images",
        "images",
        "seed aggregate n_folds encoders",
        saved=False,
    ),
    Step("score_distances", "distances", reads=_CLASSES, parameters="seed aggregate n_folds class_share"),
    Step(
        "score_regions",
        "regions regions_split",
        "ratings categories",
        "attributes claims",
        "seed n_permutations split_by",
    ),
    Step(
        "score_directions",
        "directions normals",
        "ratings features",
        _CLASSES,
        "C class_share learner seed n_permutations",
    ),
    Step("name_coordinates", "named_coordinates angles", "ratings features", parameters="learner"),
    Step(
        "resample_spaces",
        "refits",
        "raters",
        parameters="seed level ties aggregate n_resamples",
        saved=False,
    ),
    Step(
        "score_robustness",
        "robustness",
        "ratings features",
        f"{_CLASSES} attributes",
        "C class_share seed n_permutations",
    ),
    Step("score_stability", "ellipses warm_start_check", "raters", _CLASSES, "C class_share"),
    Step("fit_variant_spaces", "variant_spaces", "ratings variants", "variants", _SCALING, saved=False),
    Step("compare_variant_spaces", "variant_fits", "ratings variants"),
    Step("score_variants", "variants", "ratings features", f"{_CLASSES} variants", f"C class_share {_SCALING}"),
    Step("compare_learners", "hyperplanes", "ratings features", _CLASSES, "C class_share seed n_folds"),
    Step("fit_term_spaces", "term_spaces", "documents", parameters="dimensions"),
    Step(
        "find_term_directions",
        "terms term_normals term_groups term_coordinates term_sweep",
        "documents",
        parameters="seed C n_folds min_documents false_discovery_rate group_cosine",
    ),
    Step("predict_labels", "label_prediction", "documents features", _CLASSES, "C class_share seed n_folds"),
    Step("score_mappings", "mapping mapping_predictions", "ratings images", "images attributes", "seed encoders"),
    Step("fit_placer", "placer", "ratings images", "images", "learner encoders"),
    Step(
        "judge_claims",
        "claims",
        reads=f"{_CLASSES} claims published",
        parameters="C class_share dimensions seed aggregate n_folds",
    ),
]
STEP_OF = {table: step for step in STEPS for table in step.tables.split()}
