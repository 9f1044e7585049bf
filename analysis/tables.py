"""Any table of a study, by its name. Notebooks need none of this: they call the steps themselves."""

from contextlib import AbstractContextManager
from copy import deepcopy
from pathlib import Path
from typing import Any

import analysis
from analysis import cache as caching
from analysis.parallel import limited_to
from analysis.steps.dimensionality import chosen_dimensions, focus_dimensions
from analysis.steps.stability import item_errors
from analysis.study.model import Study
from analysis.study.settings import ParametersInForce
from analysis.study.tasks import CHOICES


class Tables:
    """Calls the step that makes a table, and before it those that make its arguments. The arguments are `Run`'s."""

    def __init__(self, study: Study, cache: Path, n_jobs: int = -1, scheduler: str | None = None) -> None:
        self._study = study
        self.cache = cache
        self.n_jobs = n_jobs
        self.scheduler = scheduler
        self._made: dict[str, Any] = {}

    @property
    def study(self) -> Study:
        return self._study

    @property
    def parameters(self) -> ParametersInForce:
        return self.study.parameters

    def table(self, name: str) -> Any:
        """A copy of a DataFrame, or for `spaces` of one per dimensionality. None if the study cannot feed its step."""
        study = self.study
        if name not in self._made:
            with caching.using(self._setting()):
                self._keep(self._make(study, name))
        return deepcopy(self._made.get(name))

    def _keep(self, tables: dict[str, Any]) -> None:
        self._made |= tables

    def _setting(self) -> caching.Setting:
        return caching.Setting(caching.OnDisk(self.cache), self._computing)

    def _computing(self) -> AbstractContextManager[None]:
        return analysis.connected(self.scheduler) if self.scheduler else limited_to(self.n_jobs)

    def _common_space(self) -> Any:
        return analysis.common_space(self.table("spaces"), self.table("dimensionality"))

    def _make(self, study: Study, name: str) -> dict[str, Any]:
        """All tables of the step that makes `name`, or none if the study lacks what it needs."""
        table = self.table
        rated = study.has("judgements")
        features = rated and study.has("features")
        pictures = rated and study.has("images")
        variants = rated and study.has("variants")
        texts = study.has("documents")
        match name:
            case "raters" | "ceiling":
                if study.has("raters"):
                    return analysis.rater_agreement(study)._asdict()
                if study.task == CHOICES:
                    return {"ceiling": analysis.rater_agreement(study).ceiling}
            case "spaces" | "stress" | "item_stress":
                if rated:
                    return analysis.fit_spaces(study)._asdict()
            case "structure":
                if rated:
                    return {name: analysis.check_structure(study, item_stress=table("item_stress"))}
            case "held_out_taus":
                if rated:
                    return {name: analysis.held_out_pairs(study)}
            case "dimensionality":
                if rated:
                    return {name: analysis.choose_dimensions(table("held_out_taus"), table("stress"))}
            case "picture_baselines":
                if pictures:
                    return {name: analysis.score_picture_baselines(study)}
            case "distances":
                if rated:
                    earlier = table("spaces"), table("dimensionality"), table("picture_baselines")
                    return {name: analysis.score_distances(study, *earlier)}
            case "predictors" | "predictor_tests":
                if rated:
                    pictured = analysis.picture_predictors(study) if pictures else []
                    return analysis.compare_predictors(study, table("distances"), pictured)._asdict()
            case "circles":
                if rated and study.has("angles"):
                    return {name: analysis.score_circles(study, table("spaces"), table("item_stress"))}
            case "regions" | "regions_split":
                if rated and study.has("categories"):
                    return analysis.score_regions(study, table("spaces"), item_stress=table("item_stress"))._asdict()
            case "directions" | "normals":
                if features:
                    return analysis.score_directions(study, table("spaces"), table("item_stress"))._asdict()
            case "named_coordinates" | "angles":
                if features:
                    return analysis.name_coordinates(study, table("spaces"), table("normals"))._asdict()
            case "refits":
                if study.has("raters"):
                    return {name: analysis.resample_spaces(study, table("spaces"))}
            case "robustness":
                if features:
                    return {name: analysis.score_robustness(study, table("spaces"), table("refits"))}
            case "ellipses" | "warm_start_check":
                if study.has("raters"):
                    return analysis.score_stability(study, table("spaces"), table("refits"))._asdict()
            case "item_errors":
                if study.has("raters"):
                    chosen_space = table("spaces")[focus_dimensions(table("dimensionality"))]
                    return {name: item_errors(study, chosen_space, table("refits"))}
            case "recovery" | "raters_needed":
                if study.has("raters") and (chosen := chosen_dimensions(table("dimensionality"))):
                    return analysis.plan_raters(study, chosen)._asdict()
            case "groups" | "group_spaces" | "moves":
                if study.has("groups"):
                    return analysis.compare_groups(study, self._common_space())._asdict()
            case "stretches" | "stretch_positions":
                if study.has("groups"):
                    return analysis.stretch_groups(study, self._common_space())._asdict()
            case "rater_weights" | "weight_axes":
                if study.has("raters"):
                    return analysis.weigh_raters(study, self._common_space())._asdict()
            case "variant_spaces":
                if variants:
                    return {name: analysis.fit_variant_spaces(study)}
            case "variant_fits":
                if variants:
                    return {name: analysis.compare_variant_spaces(table("spaces"), table("variant_spaces"))}
            case "variants":
                if features:
                    earlier = table("spaces"), table("stress"), table("variant_spaces")
                    return {name: analysis.score_variants(study, *earlier)}
            case "hyperplanes":
                if features:
                    return {name: analysis.compare_learners(study, table("spaces"))}
            case "term_spaces":
                if texts:
                    return {name: analysis.fit_term_spaces(study)}
            case "terms" | "term_normals" | "term_groups" | "term_coordinates" | "term_sweep":
                if texts:
                    return analysis.find_term_directions(study, table("term_spaces"))._asdict()
            case "label_prediction":
                if texts and study.has("features"):
                    return {name: analysis.predict_labels(study, table("term_spaces"), table("term_groups"))}
            case "mapping" | "mapping_predictions":
                if pictures:
                    return analysis.score_mappings(study, table("spaces"))._asdict()
            case "placer":
                if pictures:
                    earlier = table("spaces"), table("dimensionality"), table("mapping")
                    return {name: analysis.fit_placer(study, *earlier, table("normals"))}
            case "claims":
                if rated:
                    claims = analysis.judge_claims(
                        study,
                        table("stress"),
                        table("dimensionality"),
                        table("distances"),
                        directions=table("directions"),
                        named_coordinates=table("named_coordinates"),
                        robustness=table("robustness"),
                        regions=table("regions"),
                        structure=table("structure"),
                        circles=table("circles"),
                    )
                    return {name: claims}
            case "dimensionality_by_likelihood" | "claims_by_likelihood":
                if other := study.by_likelihood:
                    tables = Tables(other, self.cache, self.n_jobs, self.scheduler)
                    return {name: tables.table(name.removesuffix("_by_likelihood"))}
            case _:
                raise KeyError(f"There is no table {name!r}. docs/python.md lists them.")
        return {}
