"""Lecture 07: XGBoost's leaf value and gain, early stopping and ordered target statistics."""

import numpy as np

from course_lib.algorithms.classification_losses import LogLoss
from course_lib.algorithms.early_stopping import stop_early
from course_lib.algorithms.newton import best_newton_split, gain, leaf_score, leaf_value
from course_lib.algorithms.regression_losses import SquaredError
from course_lib.algorithms.target_statistics import label_means
from course_lib.classroom.quiz.questions import Bank, Worked
from course_lib.classroom.quiz.writing import added, bracketed, listed, num, table

bank = Bank()
NO_HALF = "As in the lecture and the library, the gain has no factor of ½."
GAIN = r"The gain is the children's scores, $G^2 / (H + \lambda)$, minus the parent's."


def sums_working(G_L, H_L, G_R, H_R):
    return f"$G_L$ = {num(G_L)}, $H_L$ = {num(H_L)}, $G_R$ = {num(G_R)} and $H_R$ = {num(H_R)}"


def gain_working(G_L, H_L, G_R, H_R, lam):
    left, right, parent = (
        f"{bracketed(G)}² / ({num(H)} + {lam})"
        for G, H in ((G_L, H_L), (G_R, H_R), (G_L + G_R, H_L + H_R))
    )
    return f"{left} + {right} − {parent} = {num(gain(G_L, H_L, G_R, H_R, lam))}"


@bank.by_hand
def newton_leaf_value(draw):
    p, y, lam = draw.numbers(4, 0.1, 0.9, 0.1), draw.numbers(4, 0, 1), draw.pick([0.5, 1, 2])
    g = LogLoss().gradient(y, np.log(p / (1 - p)))
    h = LogLoss().hessian(g)
    G, H = g.sum(), h.sum()
    value = leaf_value(G, H, lam)
    draw.require(0 < y.sum() < 4 and abs(value) > 0.15)
    return Worked(
        ask=[
            "XGBoost uses log loss. These four loans share a leaf of its next tree.",
            table({"Loan": "ABCD", "Class $y$": y, r"Current probability $\hat p$": p}),
            rf"With $\lambda$ = {lam}, what is the leaf's value, before the learning rate is "
            "applied? Mind the sign.",
        ],
        answer=value,
        steps=[
            rf"The gradients are $\hat p - y$, so $G$ = {added(g)} = {num(G)}.",
            rf"The Hessians are $\hat p \, (1 - \hat p)$, so $H$ = {added(h)} = {num(H)}.",
            rf"$v = -G / (H + \lambda)$ = {num(-G)} / ({num(H)} + {lam}) = {num(value)}.",
        ],
        slips={
            "The sign is wrong.": -value,
            r"$\lambda$ was left out.": leaf_value(G, H, 0),
            "The rows were counted in place of $H$.": leaf_value(G, 4, lam),
        },
    )


@bank.by_hand
def gain_of_a_split(draw):
    F, lam, cut = draw.numbers(5, 10, 20), draw.number(1, 3), draw.number(2, 3)
    y = F + draw.numbers(5, -6, 6)
    g = SquaredError().gradient(y, F)
    sums = g[:cut].sum(), cut, g[cut:].sum(), 5 - cut
    answer = gain(*sums, lam)
    draw.require(answer > 2 and sums[0] and sums[2] and np.count_nonzero(g) >= 4)
    return Worked(
        ask=[
            r"XGBoost uses the squared loss $\frac{1}{2} (y - F)^2$.",
            table({"Row": "ABCDE", "Target $y$": y, "Current prediction $F$": F}),
            f"A split sends {listed('ABCDE'[:cut])} left, and the others right. What is its gain, "
            rf"with $\lambda$ = {lam}? {NO_HALF}",
        ],
        answer=answer,
        steps=[
            f"The gradients $F - y$ are {listed(g)}, and every Hessian is 1.",
            f"Their sums on each side are {sums_working(*sums)}.",
            f"{GAIN} That is {gain_working(*sums, lam)}.",
        ],
        slips={
            "The parent's score was not subtracted.": answer + leaf_score(g.sum(), 5, lam),
            r"$\lambda$ was left out.": gain(*sums, 0),
            "The gain was halved.": answer / 2,
        },
    )


@bank.by_hand
def best_allowed_split(draw):
    G, H = draw.numbers(4, -6, 6), draw.numbers(4, 1, 5)
    lam, least = draw.number(1, 2), draw.number(2.5, 4.5)
    edges = [(G[:k].sum(), H[:k].sum(), G[k:].sum(), H[k:].sum()) for k in (1, 2, 3)]
    gains = np.array([gain(*sums, lam) for sums in edges])
    allowed = np.array([min(sums[1], sums[3]) >= least for sums in edges])
    draw.require(allowed.sum() == 2 and np.ptp(gains[allowed]) > 0.2 and gains[allowed].max() > 1)
    split = best_newton_split(np.arange(4)[:, None], np.column_stack([G, H]), lam, 0, least)
    k = int(split.threshold)
    steps = [
        f"After bin {edge + 1}, {sums_working(*sums)}. "
        + (
            f"The gain is {gain_working(*sums, lam)}."
            if allowed[edge]
            else f"One child's $H$ is below {least}, so this split is not allowed."
        )
        for edge, sums in enumerate(edges)
    ]
    return Worked(
        ask=[
            "At one node, XGBoost has this histogram of its only feature, with the bins in order.",
            table({"Bin": "1234", "Sum of gradients": G, "Sum of Hessians": H}),
            rf"It has $\lambda$ = {lam}, $\gamma$ = 0 and `min_child_weight` = {least}. What is "
            f"the gain of the split that it makes? {NO_HALF}",
        ],
        answer=gains[k],
        steps=[GAIN, *steps, f"The best allowed split is after bin {k + 1}, with {num(gains[k])}."],
        slips={
            "`min_child_weight` was ignored.": gains.max(),
            "The parent's score was not subtracted.": gains[k] + leaf_score(G.sum(), H.sum(), lam),
            "The gain was halved.": gains[k] / 2,
        },
    )


@bank.by_hand
def rounds_kept(draw):
    changes = [draw.pick([-5, -4, -3, -2, 1, 2, 3]) for _ in range(11)]
    losses, patience = np.cumsum([draw.number(60, 69), *changes]) / 100, draw.number(2, 3)
    kept = len(stop_early(enumerate(losses), patience))
    last = kept + patience
    draw.require(last < 12 and len(set(losses[:last])) == last and kept > 2)
    draw.require(kept > 4 or draw.number(0, 1))  # early stops would otherwise be easy to guess
    records = np.flatnonzero(losses[:last] == np.minimum.accumulate(losses[:last])) + 1
    return Worked(
        ask=[
            "If boosting ran for twelve rounds, it would have these validation losses.",
            table({"Round": range(1, 13), "Loss": [f"{loss:.2f}" for loss in losses]}),
            f"It is run with early stopping and a patience of {patience}. How many trees does "
            "the final model predict with?",
        ],
        answer=kept,
        steps=[
            f"The loss is the lowest so far in rounds {listed(records)}. Between those, fewer than "
            f"{patience} rounds in a row fail to beat it.",
            f"Rounds {listed(range(kept + 1, last + 1))} then fail to beat {losses[kept - 1]:.2f}, "
            f"which uses up the patience, so training stops after round {last}.",
            f"The trees up to the best round so far are kept, which makes {kept}.",
        ],
        slips={
            "This is the number of rounds that are run.": last,
            "This is the best of all twelve rounds, which training never reaches.": np.argmin(
                losses
            )
            + 1,
            "Training was stopped at the first rise.": len(stop_early(enumerate(losses), 1)),
        },
        decimals=0,
    )


@bank.by_hand
def ordered_target_code(draw):
    labels, y = draw.numbers(9, 0, 1), draw.numbers(9, 0, 1)
    prior, i = draw.pick([0.2, 0.3, 0.4, 0.6, 0.7]), draw.number(4, 7)
    same = labels == labels[i]
    earlier = np.flatnonzero(same[:i])
    draw.require(2 <= len(earlier) < i and same[i + 1 :].any() and y[earlier].any())

    def code(rows):
        return label_means(labels, y, rows.astype(float), 1, prior)[labels[i]]

    answer, streets = code(np.arange(9) < i), np.array(["Ash", "Elm"])[labels]
    return Worked(
        ask=[
            "These customers are already in their random order.",
            table({"Customer": range(1, 10), "Street": streets, "Target": y}),
            f"The street is encoded by ordered target statistics. The prior is {prior}, and it "
            f"counts as one row. What is the code of customer {i + 1}?",
        ],
        answer=answer,
        steps=[
            f"The earlier customers from {streets[i]} are {listed(earlier + 1)}.",
            f"The code is ({added([*y[earlier], prior])}) / ({len(earlier)} + 1) = {num(answer)}.",
        ],
        slips={
            "The customer's own target was included.": code(np.arange(9) <= i),
            "Later customers were included.": code(np.arange(9) != i),
            "The prior was left out.": y[earlier].mean(),
            "The prior was not counted as a row.": (y[earlier].sum() + prior) / len(earlier),
        },
    )


bank.choice(
    "child_weight_late_in_training",
    "Under log loss, `min_child_weight` is 1. Late in training, the rows in one node all have "
    "probabilities near 0.99. About how many of them does a child need?",
    right=("100", "Each Hessian is 0.99 × 0.01, and the Hessians must add up to 1."),
    wrong={
        "1": "It counts rows only for squared loss, where every Hessian is 1.",
        "4": "That holds at a probability of 0.5, where each Hessian is 0.25.",
        "10,000": "The Hessian is about 0.01, and it is not squared.",
    },
)
bank.choice(
    "gamma_and_lambda",
    r"What is the direct effect of raising $\gamma$?",
    right=(
        "Fewer splits are made, since each needs more gain",
        r"A split is made only if its gain exceeds $\gamma$.",
    ),
    wrong={
        "Leaf values shrink, most of all in the small leaves": (
            r"That is $\lambda$. A given leaf's value does not depend on $\gamma$."
        ),
        "Every tree's values are scaled down by one factor": (
            r"That is what lowering the learning rate $\eta$ does."
        ),
        "Fewer features are offered to each of the trees": "That is column subsampling.",
    },
)
bank.choice(
    "naive_target_encoding",
    "Nearly every customer has a postcode of their own. You replace each postcode by the mean "
    "target of its training rows, and fit XGBoost to those same rows. What happens?",
    right=(
        "It leans on the code, and does badly on new customers",
        "A training row's code is almost its own target, and a new row's code is not.",
    ),
    wrong={
        "It ignores the code, since each postcode is so rare": (
            "The trees see only a number that separates the training targets almost perfectly."
        ),
        "It gains from the code, since no test target was used": (
            "The leak is within the training rows: each is told its own target."
        ),
        "It underfits, since one number cannot hold a postcode": (
            "It overfits. The training loss falls almost to 0."
        ),
    },
)
bank.choice(
    "why_random_search",
    "You tune three continuous hyperparameters, of which only the learning rate matters. A grid "
    "gives each the same number of values. The grid and a random search get 64 fits each. How "
    "many different learning rates does each try?",
    right=(
        "The grid 4, and the random search 64",
        "The grid is 4 × 4 × 4, and spends 16 fits on each learning rate. Every random trial draws "
        "a new one, which is why random search is likely to come nearer to the best.",
    ),
    wrong={
        "The grid 64, and the random search 64": (
            "The grid has 64 combinations, but they share only 4 learning rates."
        ),
        "The grid 4, and the random search about 21": (
            "The trials are not divided among the hyperparameters. Each trial draws all three anew."
        ),
        "The grid 64, and the random search about 21": (
            "It is the grid that repeats its values. Each random trial draws all three anew."
        ),
    },
)
bank.choice(
    "what_nested_cv_measures",
    "What does the outer loop of nested cross-validation give you?",
    right=(
        "An estimate of the tuned model's error",
        "Each outer fold is scored by a model whose tuning never saw it.",
    ),
    wrong={
        "The hyperparameters for the final model": (
            "The inner loop does the choosing, and may choose differently in each outer fold."
        ),
        "The number of rounds at which to stop boosting": (
            "That is a tuning choice, so it belongs inside."
        ),
        "A better model, as the mean of the folds' winners": (
            "It measures a procedure, and does not improve it."
        ),
    },
)
