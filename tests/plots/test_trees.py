from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from course_lib import DecisionTreeClassifier, DecisionTreeRegressor, datasets, plots
from course_lib.plots.canvas import png
from course_lib.plots.partitions import regions
from course_lib.plots.tree_layout import tidy

ALT = "A tree."


def drawn_texts(figure):
    png(figure)
    (chart,) = figure.axes[0].artists
    return [part for part in chart.parts(figure.canvas.get_renderer()) if isinstance(part, Text)]


def words(figure):
    return [text.get_text() for text in drawn_texts(figure)]


@pytest.fixture(scope="module")
def penguin_tree():
    return DecisionTreeClassifier(max_depth=2).fit(*datasets.load_penguins())


@pytest.mark.parametrize("seed", range(20))
def test_no_two_boxes_of_a_level_overlap_in_a_random_tree(seed):
    rng = np.random.default_rng(seed)
    children, leaves = {}, [0]
    for first in range(1, 41, 2):
        children[leaves.pop(rng.integers(len(leaves)))] = (first, first + 1)
        leaves += [first, first + 1]
    widths = rng.uniform(0.2, 3, size=41)
    layout = tidy(children, lambda node, _: (widths[node], 1), gap=0.1)
    for a, b in combinations(range(41), 2):
        if layout.level[a] == layout.level[b]:
            assert abs(layout.x[a] - layout.x[b]) >= (widths[a] + widths[b]) / 2 + 0.1 - 1e-9
    assert all(layout.x[left] < layout.x[right] for left, right in children.values())


@pytest.mark.parametrize("panels", [1, 2])
def test_a_huge_tree_is_cut_to_fit_and_accounts_for_every_leaf(panels):
    model = DecisionTreeRegressor().fit(*datasets.load_ames())
    figure, axes = plots.figure(1, panels, alt=ALT, squeeze=False)
    texts = drawn_texts(plots.tree(model, rows=True, missing=True, ax=axes[0, 0]))
    boxes = [text.get_window_extent() for text in texts]
    assert len(boxes) >= 5
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert np.allclose(Bbox.union([*boxes, axes[0, 0].bbox]).bounds, axes[0, 0].bbox.bounds)
    assert {text.get_fontsize() for text in texts} == {14}
    lines = [text.get_text().split("\n") for text in texts]
    hidden = sum(int(each[0].replace(",", "")) for each in lines if each[-1] == "leaves")
    shown = sum(each[-1].endswith((" row", " rows")) for each in lines)
    assert hidden + shown == model.get_n_leaves()


def test_a_tree_thousands_deep_is_drawn():
    x = np.arange(2000.0)[:, None]
    model = DecisionTreeClassifier().fit(x, x[:, 0] % 2)
    assert model.get_depth() > 1500
    assert any(text.endswith("leaves") for text in words(plots.tree(model, alt=ALT)))


def test_boxes_show_thresholds_subsets_and_counts(penguin_tree):
    X, y = datasets.load_penguins()
    is_long = X["flipper_length_mm"] > 206.5
    gentoo = y[is_long & (X["island"] == "Biscoe")]
    assert {
        "flipper_length_mm\n≤ 206.5",
        "island\nin {Dream, Torgersen}",
        f"yes or missing ({(~is_long).sum()})",
        f"no ({is_long.sum()})",
        f"Gentoo\n{(gentoo == 'Gentoo').sum()} of {len(gentoo)}",
    } <= set(words(plots.tree(penguin_tree, rows=True, missing=True, alt=ALT)))


def test_a_path_is_outlined_from_the_root_to_its_leaf(penguin_tree):
    X, y = datasets.load_penguins()
    texts = drawn_texts(plots.tree(penguin_tree, path_of=X[y == "Gentoo"].head(1), alt=ALT))
    marked = [text for text in texts if text.get_bbox_patch().get_linewidth() == 3]
    assert [text.get_text().split()[0] for text in marked] == [
        "flipper_length_mm",
        "island",
        "Gentoo",
    ]


def test_a_lone_leaf_with_dollar_signs_is_drawn_as_typed():
    model = DecisionTreeClassifier().fit([[0], [1]], [r"$\5 to $9"] * 2)
    assert words(plots.tree(model, alt=ALT)) == ["$\\5 to $9\n2 of 2"]


def test_regions_tile_the_plane_and_agree_with_the_model():
    X, y = datasets.make_diagonal(flip=0.2, random_state=0)
    model = DecisionTreeClassifier().fit(X, y)
    leaves, starts, ends = map(
        np.array, zip(*regions(model.tree_, np.zeros(2), np.ones(2)), strict=True)
    )
    assert np.prod(ends - starts, axis=1).sum() == pytest.approx(1)
    assert model.apply((starts + ends) / 2).tolist() == leaves.tolist()


def test_a_partition_refuses_swapped_columns():
    X, y = datasets.make_house_prices(random_state=0)
    model = DecisionTreeRegressor(max_depth=2).fit(X, y)
    assert len(plots.tree_and_partition(model, X, y, alt=ALT).axes[1].texts) > 0
    with pytest.raises(ValueError, match="in order"):
        plots.partition(model, X.iloc[:, ::-1], y, alt=ALT)


def test_another_librarys_tree_is_refused_by_name():
    with pytest.raises(TypeError, match="course_lib's decision trees, not sklearn"):
        plots.tree(sklearn.tree.DecisionTreeClassifier().fit([[0]], [0]), alt=ALT)


def test_a_weighted_leaf_shows_a_share_and_not_a_count():
    model = DecisionTreeClassifier().fit([[0], [0]], ["a", "b"], sample_weight=[3, 1])
    assert words(plots.tree(model, alt=ALT)) == ["a\n75%"]


def test_a_partition_takes_columns_that_pandas_numbered():
    X, y = datasets.make_xor(20, random_state=0)
    model = DecisionTreeClassifier().fit(pd.DataFrame(X), y)
    ax = plots.partition(model, pd.DataFrame(X), y, alt="x").axes[0]
    assert len(ax.collections[0].get_paths()) == model.get_n_leaves()
    with pytest.raises(ValueError, match="in order"):
        plots.partition(model, pd.DataFrame(X)[[1, 0]], y, alt="x")
