"""Notes on settings that a study gives no work to."""

from collections.abc import Callable

from analysis.study.settings import Parameters, Settings

# The parameters that only some studies use, by the parts that give them work.
_WORK_FOR = {
    ("judgements",): ["n_init", "method", "level", "ties", "aggregate", "learner", "n_permutations"],
    ("raters",): ["n_resamples"],
    ("features",): ["class_share", "learner"],
    ("features", "documents"): ["C"],
    ("categories",): ["split_by"],
    ("images",): ["encoders"],
    ("documents",): ["min_documents", "false_discovery_rate", "group_cosine", "example_term", "example_documents"],
}


def unused_settings(settings: Settings, has_features: bool) -> list[str]:
    """A sentence for each setting that this study gives no work to."""
    if settings.documents:
        unused = [
            key
            for key in ("variants", "claims", "images", "published", "raters", "exclude_raters", "predictors")
            if getattr(settings, key)
        ]
        return [f"The setting {key} was not used: it needs judgements, and this is a study of texts." for key in unused]
    notes = []
    for variant in settings.variants or ():
        if not has_features and not variant.kind and variant.changes.keys() <= {"C", "class_share"}:
            notes.append(f"The variant {variant.name!r} was not run: it changes no space, and there are no features.")
    return notes


def unused_parameters(asked: Parameters, has: Callable[[str], bool]) -> list[str]:
    changed = asked.model_dump(exclude_defaults=True)
    notes = {}
    for parts, names in _WORK_FOR.items():
        if not any(map(has, parts)):
            for name in sorted(changed.keys() & names):
                notes[name] = f"The parameter {name} was not used, as the study has no {parts[0]}."
    if "ties" in changed and asked.level not in ("auto", "ordinal"):
        notes["ties"] = f"The parameter ties was not used, as the level is {asked.level}."
    return list(notes.values())
