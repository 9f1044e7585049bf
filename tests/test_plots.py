"""The plot functions, as someone would use them for a paper."""

import inspect

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgba

import analysis
from analysis import plots
from analysis.plots.style import wrapped
from analysis.report import showing
from analysis.steps import lessons
from analysis.steps.grades import rank_features
from tests.made import study_of, tables
from tests.test_terms import corpus

POINTS = np.random.default_rng(0).normal(size=(9, 4))
SPACE = pd.DataFrame(POINTS, pd.Index(list("abcdefghi"), name="item"), ["d1", "d2", "d3", "d4"])


def dots(axis):
    return np.concatenate([collection.get_offsets() for collection in axis.collections])


@pytest.mark.parametrize(("space", "dimensions"), [(POINTS, (4, 2)), (SPACE, (4, 2)), (SPACE, ("d4", "d2"))])
def test_any_two_axes_of_an_array_or_a_frame(space, dimensions):
    axis = plots.item_map(space, dimensions=dimensions)
    np.testing.assert_array_equal(dots(axis), POINTS[:, [3, 1]])
    assert (axis.get_xlabel(), axis.get_ylabel()) == ("dimension 4", "dimension 2")
    assert axis.get_title() == "The 4-D space, on axis 4 and axis 2"


def test_a_fitted_mds_brings_its_names(shapes):
    axis = plots.item_map(analysis.MDS(n_init=1).fit(shapes.dissimilarities.iloc[:8, :8]), shapes.categories)
    assert {text.get_text() for text in axis.texts} == set(shapes.items[:8])


def test_three_axes_one_axis_and_a_space_away_from_the_origin():
    assert plots.item_map(SPACE, dimensions=(1, 2, 4)).get_zlabel() == "dimension 4"
    assert not dots(plots.item_map(POINTS[:, 0]))[:, 1].any()
    left, right = plots.item_map(SPACE + 100).get_xlim()
    assert 90 < left < right < 110


def test_labels_colours_and_size():
    categories = pd.Series(list("xxxyyyyyy"), SPACE.index)[::-1]  # matched by item, not by position
    look = {"colors": {"x": "red"}, "figsize": (3, 2.5), "marker_size": 7, "font_size": 5, "title": "Mine"}
    axis = plots.item_map(SPACE, categories, labels={"a": "$first^$", "i": "last"}, **look)
    _, of_x, _ = axis.collections
    np.testing.assert_array_equal(of_x.get_offsets(), POINTS[:3, :2])
    assert tuple(of_x.get_facecolor()[0]) == to_rgba("red")
    assert list(of_x.get_sizes()) == [7]
    assert {(text.get_text(), text.get_fontsize()) for text in axis.texts} == {("$first^$", 5), ("last", 5)}
    assert (tuple(axis.figure.get_size_inches()), axis.get_title()) == ((3, 2.5), "Mine")
    axis.figure.draw_without_rendering()  # which fails if the first label is taken for a formula
    assert not plots.item_map(SPACE, labels=False).texts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dimensions": (0, 1)}, "counted from 1 to 4"),
        ({"dimensions": 3}, r"such as \(1, 3\)"),
        ({"categories": ["x", "y"]}, "each of the 9 items"),
        ({"labels": {"z": "z"}}, "not items of this space"),
        ({"dimensions": (1, 2, 3), "hulls": True, "categories": list("xxxxyyyyy")}, "two dimensions"),
        ({"hulls": True}, "need categories"),
        ({"categories": list("xxxxyyyyy"), "colors": {"X": "red"}}, "the categories are x and y"),
        ({"dimensions": (1, 3), "arrows": pd.DataFrame(columns=["d1", "d2"])}, "for other axes"),
        ({"colour": "red"}, "no keyword 'colour'"),
    ],
)
def test_a_slip_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plots.item_map(SPACE, **options)


def test_arrows_on_other_axes_point_along_their_features():
    frames = tables(40, axes=3, raters=1)
    space = frames["features"].set_index("item").set_axis(["d1", "d2", "d3"], axis=1)
    sound = pd.DataFrame({"dimensions": [3], "degenerate": False}), pd.DataFrame({"found": [True]})
    arrows = analysis.map_arrows(study_of(frames), {3: space}, *sound, dimensions=(3, 1))
    assert arrows["grade"].to_dict() == {"f0": "holds", "f2": "holds", "f1": "not shown"}
    axis = plots.item_map(space, dimensions=(3, 1), arrows=arrows, labels=False)
    across, up = next(text for text in axis.texts if text.get_text() == "f2").get_position()
    assert across > 3 * abs(up)
    with pytest.raises(ValueError, match="arrows are for the 3-D space"):
        plots.item_map(space.assign(d4=0), dimensions=(3, 1), arrows=arrows)
    figure, panels = pyplot.subplots(1, 2, figsize=(7, 3.5), layout="constrained")
    for panel in panels:
        plots.item_map(space, dimensions=(3, 1), arrows=arrows, labels=False, ax=panel)
    figure.draw_without_rendering()
    assert min(min(panel.get_position().size) for panel in panels) > 0.35  # the keys leave room for the maps


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    """The least that each plot function can be given."""
    quick = {"dimensions": [2, 3], "n_init": 2, "n_permutations": 99, "n_resamples": 2, "encoders": "pixels"}
    study = analysis.load_study("simulated", **quick)
    table = analysis.Run(study, tmp_path_factory.mktemp("ratings")).table
    texts = analysis.make_study(documents=corpus(200), parameters={"dimensions": 5})
    terms = analysis.find_term_directions(texts, analysis.fit_term_spaces(texts))
    spaces = table("spaces")
    easy, hard = lessons.examples(study, spaces)
    plane = easy.points, easy.labels
    widest = analysis.max_margin(*plane)
    curved = analysis.Perceptron("averaged", "poly", degree=2).fit(*plane)
    return {
        "item_map": (spaces[3], study.categories),
        "named_axes": (spaces[2],),
        "stress_curve": (table("stress")[["dimensions", "stress"]],),
        "shepard_diagram": (analysis.shepard(study.dissimilarities, spaces[2]),),
        "item_stress_bars": (np.full(8, 0.125),),
        "held_out_curve": (table("dimensionality"),),
        "region_curves": (table("regions"),),
        "tau_curves": (analysis.score_distances(study, spaces),),
        "kappa_curves": (table("directions"),),
        "kappa_with_chance": (table("robustness"),),
        "feature_ranking": (rank_features(study, table("directions"), table("robustness"), 3),),
        "variant_kappas": (table("variants"),),
        "rating_histograms": (study.ratings.values, study.dissimilarities.to_numpy()),
        "dissimilarity_matrix": (study.dissimilarities.to_numpy(),),
        "rater_histogram": (table("raters"),),
        "consistency_histogram": (table("raters"),),
        "calibration_curve": (np.random.default_rng(0).dirichlet([1, 1, 1], 200),),
        "group_maps": ({"one": table("spaces")[2], "other": table("spaces")[2].to_numpy()},),
        "stretch_intervals": (table("stretches"),),
        "weight_strips": (table("rater_weights"),),
        "predictor_intervals": (table("predictors"),),
        "recovery_curve": (table("recovery"), 4),
        "projection": (*plane, widest.coef, widest.intercept),
        "perceptron_updates": (*plane, lessons.perceptron_path(easy, 0)),
        "margins": (*plane, lessons.orderings(easy), widest),
        "kernel_trick": (*plane, curved.decision_function, widest[:2], lessons.lifted(curved, easy.points)),
        "settling": (lessons.settling(hard, 3),),
        "learning_curves": (lessons.learning_curves(spaces[2], study.classes, seed=0),),
        "category_accuracy": (lessons.mira_on_categories(spaces, study.categories, n_folds=2, seed=0),),
        "learner_kappas": (table("hyperplanes"),),
        "gallery": (study.images, 4),
        "mapping_curves": (table("mapping"),),
        "predicted_coordinates": (POINTS, POINTS),
        "term_kappas": (terms.terms,),
        "term_groups": (terms.term_groups,),
        "term_sweep": (terms.term_sweep,),
    }


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"use_style"}))
def test_each_draws_on_the_callers_axes_and_leaves_the_rest_alone(name, arguments):
    plot = getattr(plots, name)
    assert inspect.getdoc(plot)
    settings = dict(matplotlib.rcParams)
    figure, axes = pyplot.subplots(2, 8, figsize=(30, 8), layout="constrained")
    used = list(np.ravel(plot(*arguments[name], ax=axes, colors=["black", "orange"])))
    assert used == list(axes.flat[: len(used)])
    assert [axis.has_data() for axis in axes.flat] == [axis in used for axis in axes.flat]
    assert pyplot.get_fignums() == [figure.number]
    assert (figure.legends, figure.get_supxlabel()) == ([], "")
    assert type(figure.get_layout_engine()).__name__ == "ConstrainedLayoutEngine"
    assert dict(matplotlib.rcParams) == settings


def test_a_title_breaks_between_words_and_a_map_of_pictures_has_no_dots():
    assert wrapped("fragments_angular_rounded", 16) == "fragments_\nangular_rounded"
    assert wrapped("counterclockwiseness", 12) == "counter…ness"
    study = analysis.load_study("simulated")
    axis = plots.item_map(study.mean_features, study.categories, pictures=study.images)
    assert len(axis.artists) > 20
    assert not any(dots.get_visible() for dots in axis.collections)


@pytest.mark.parametrize("setting", ["figure.autolayout", "figure.constrained_layout.use"])
def test_a_shown_figure_keeps_its_layout_whatever_the_users_default(setting, tmp_path):
    with pyplot.rc_context({setting: True}):
        adjusted, axis = pyplot.subplots(layout="none")
        adjusted.subplots_adjust(left=0.3)
        with_bar, other = pyplot.subplots(layout="constrained")
        with_bar.colorbar(other.imshow(np.eye(2)))
        for figure in (adjusted, with_bar):
            showing.show_figure(figure, showing.Label("own", "", simulated=False), tmp_path)
    assert axis.get_position().x0 == pytest.approx(0.3)
