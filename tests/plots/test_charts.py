import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from course_lib import plots
from course_lib.plots.axes import number
from course_lib.plots.canvas import alt_text, colour, png, tint
from course_lib.plots.lectures.start_here import course_map, timeline

ALT = "What it shows."
X = np.random.default_rng(0).uniform(size=(40, 2))
Y = np.where(X[:, 0] > 0.5, "right", "left")
TABLE = pd.DataFrame({"importance": [1.0, 3.0, 2.0], "std": [0.1, 0.3, 0.2]}, index=list("abc"))


def by_first_feature(rows):
    return np.where(np.asarray(rows)[:, 0] > 0.5, "right", "left")


GALLERY = {
    "curves": lambda: plots.curves(
        [1, 10], {"a": [0.2, 0.1]}, bands={"b": ([0, 0], [1, 1])}, xscale="log", alt=ALT
    ),
    "fits": lambda: plots.fits(*X.T, [0, 1], {"fit": [0, 1]}, many=X, truth=[1, 0], alt=ALT),
    "bars": lambda: plots.bars(TABLE, stacked=True, alt=ALT),
    "dots": lambda: plots.dots(TABLE, errors=TABLE / 10, alt=ALT),
    "importances": lambda: plots.importances({"x": TABLE, "y": TABLE["std"]}, alt=ALT),
    "histogram": lambda: plots.histogram({"a": X}, spans={"s": (0, 1)}, vlines={"v": 1}, alt=ALT),
    "heatmap": lambda: plots.heatmap(TABLE, label="value", best="max", alt=ALT),
    "inbag": lambda: plots.inbag_matrix([[0, 2], [1, 1]], row=0, alt=ALT),
    "scatter": lambda: plots.scatter(X, Y, sizes=X[:, 0], ringed=[0], diagonal=True, alt=ALT),
    "soft": lambda: plots.decision_surface(
        dict.fromkeys("abcde", LogisticRegression().fit(X, Y)), X, Y, soft=True, alt=ALT
    ),
    "regression": lambda: plots.decision_surface(
        LinearRegression().fit(X, X[:, 0]), X, X[:, 0], alt=ALT
    ),
    "bagging": lambda: plots.bagging_diagram(alt=ALT),
    "forest": lambda: plots.forest_diagram(alt=ALT),
    "boosting": lambda: plots.boosting_diagram(alt=ALT),
    "stacking": lambda: plots.stacking_diagram(["a", "b"], ["c"], passthrough=True, alt=ALT),
    "map": lambda: course_map(alt=ALT),
    "timeline": lambda: timeline({1984: "CART", 2001: "forests"}, alt=ALT),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GALLERY)
def test_every_figure_is_slide_shaped_legible_small_and_described(name):
    figure = GALLERY[name]()
    assert len(png(figure)) < 60_000
    assert alt_text(figure) == ALT
    assert figure.get_figwidth() == 10 and figure.get_figheight() <= 5.4
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 14


def test_panels_share_the_callers_figure_and_alt_text():
    figure, (left, right) = plots.figure(1, 2, alt=ALT)
    assert plots.bars({"a": 1}, ax=left) is plots.histogram([1, 2], ax=right) is figure
    assert alt_text(figure) == ALT


def test_the_best_point_is_ringed_on_its_own_index_and_skips_gaps():
    errors = pd.Series([np.nan, 0.3, 0.1, 0.2], index=[5, 10, 20, 40])
    ax = plots.curves(None, {"test": errors}, best={"test": "min"}, alt=ALT).axes[0]
    assert ax.lines[-1].get_xydata().tolist() == [[20, 0.1]]


def test_whiskers_follow_their_labels_not_their_order():
    ax = plots.dots({"a": 1, "b": 5}, errors={"b": 2, "a": 0.5}, alt=ALT).axes[0]
    ends = [segment[:, 0].tolist() for segment in ax.collections[0].get_segments()]
    assert ends == [[0.5, 1.5], [3, 7]]


def test_importances_are_ranked_and_keep_a_highlighted_feature():
    ax = plots.importances(TABLE, top=1, highlight=["a"], alt=ALT).axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "a"]
    assert [bar.get_width() for bar in ax.patches] == [3, 1]


def test_the_surface_has_each_class_on_its_own_side_in_its_own_colour():
    image = plots.decision_surface(by_first_feature, X, Y, alt=ALT).axes[0].images[0].get_array()
    assert np.allclose(image[:, 0], tint(colour(0)))
    assert np.allclose(image[:, -1], tint(colour(1)))


def test_a_class_keeps_its_colour_when_the_model_never_saw_another():
    labels = np.where(X[:, 1] > 0.9, "absent", Y)
    model = make_pipeline(MinMaxScaler((0, 100)), LogisticRegression()).fit(X, Y)  # sure of itself
    image = plots.decision_surface(model, X, labels, soft=True, alt=ALT).axes[0].images[0]
    assert np.allclose(image.get_array()[80, 0], tint(colour(1), 0.4), atol=0.01)


@pytest.mark.parametrize("table", [np.ones((3, 3)), pd.DataFrame({"a": [1], "b": ["x"]})])
def test_a_plane_needs_two_numeric_features(table):
    with pytest.raises(ValueError, match="two numeric features"):
        plots.scatter(table, alt=ALT)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.01234, "0.0123"), (45.67, "45.7"), (180921.2, "180,921"), (-2.5, "−2.5"), (-0.0, "0")],
)
def test_numbers_are_written_plainly(value, text):
    assert number(value) == text


def test_dollar_signs_in_the_data_are_not_read_as_formulas():
    table = pd.DataFrame(X, columns=["$_per_$", "b"])
    figure = plots.scatter(table, np.where(Y == "left", "$0_$", "more"), alt=ALT)
    png(figure)  # as formulas, both names are syntax errors
    assert figure.axes[0].get_xlabel() == r"\$_per_\$"


def test_one_name_can_be_highlighted_without_a_list():
    ax = plots.importances(
        pd.Series({"age": 1, "a": 3, "e": 2}), top=1, highlight="age", alt="x"
    ).axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "age"]
    assert [bar.get_hatch() for bar in ax.patches] == ["", "xx"]


def test_curves_can_be_named_by_numbers():
    ax = plots.curves(None, {5: [3, 1, 2]}, best={5: "min"}, alt="x").axes[0]
    assert ax.lines[1].get_xydata().tolist() == [[2, 1]]
    assert ax.get_legend_handles_labels()[1] == ["5"]
