"""The table of class shares, from sums that add up across chunks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from freedive.errors import InputError
from freedive.report.scored import Fit, Scored
from freedive.report.wording import Figures, plain
from freedive.trust import Draw, Sums, estimate_shares

MAX_GROUPS = 5_000
MAX_LISTED = 5_000  # groups times classes, in the report
OWN = "class", "documents", "share", "low", "high"


@dataclass(frozen=True, eq=False)
class GroupSums:
    """What class shares need to know of each group of documents.

    Attributes
    ----------
    keys : frame with a row for each group
        The values of the `by` columns. With no columns, the corpus is one group.
    sums : array of shape (groups, 3 + 4 * classes)
        Of 1, w and w w, where w is a document's amount. Then for each class of its label's flag,
        w times that, w p and w p p.
    drawn : int array of shape (random gold rows,)
        Those rows' groups.
    draw : array of shape (random gold rows, 1 + classes)
        Their amounts, and then their residuals.
    too_many : bool
        Whether the groups passed `MAX_GROUPS`, and so were merged.
    """

    keys: pl.DataFrame
    sums: np.ndarray
    drawn: np.ndarray
    draw: np.ndarray
    too_many: bool = False

    @classmethod
    def of(cls, scored: Scored) -> Self:
        keys, groups, too_many = _grouped(scored.columns, len(scored.proba))
        w, n, flags = scored.amounts, len(groups), scored.flags(scored.predicted)
        ones, weighted = (
            sp.csc_array((x, groups, np.arange(n + 1)), (keys.height if keys.width else 1, n))
            for x in (np.ones(n), w)
        )
        flags, random = flags.astype(np.float32), np.flatnonzero(scored.gold_random)
        sums = [ones @ np.c_[np.ones(n), w, w * w], ones @ flags, weighted @ flags]
        if scored.steady is None:
            sums += [0 * sums[1]] * 2
        else:
            sums += [weighted @ scored.steady, weighted @ scored.proba**2]
        draw = np.c_[w[random], flags[random] - scored.proba[random]]
        return cls(keys, np.hstack(sums), groups[random], draw, too_many)

    def __add__(self, other: "GroupSums") -> "GroupSums":
        too_many = self.too_many or other.too_many
        both = GroupSums(
            pl.DataFrame()
            if too_many
            else pl.concat([self.keys, other.keys], how="vertical_relaxed"),
            np.vstack([self.sums, other.sums]),
            np.r_[self.drawn, other.drawn + len(self.sums)],
            np.vstack([self.draw, other.draw]),
            too_many,
        )
        return both.by(both.keys)

    def by(self, keys: pl.DataFrame) -> "GroupSums":
        """Merge the groups that have the same of these new keys."""
        keys, groups, too_many = _grouped(keys, len(self.sums))
        sums = np.zeros((keys.height if keys.width else 1, self.sums.shape[1]))
        np.add.at(sums, groups, self.sums)
        return GroupSums(keys, sums, groups[self.drawn], self.draw, self.too_many or too_many)

    def table(self, fit: Fit) -> pl.DataFrame:
        """Return a row for each group and class. A group with no weight has no shares."""
        self, classes, k = self.in_order(), fit.rules.classes, len(fit.rules.classes)
        documents, labelled, proba, squared = np.split(self.sums[:, 3:], 4, axis=1)
        found = np.full((3, *labelled.shape), np.nan)
        units = fit.units if len(fit.units) == len(self.drawn) else np.arange(len(self.drawn))
        for g in np.flatnonzero(self.sums[:, 1] > 0):
            found[0, g], own = labelled[g] / self.sums[g, 1], self.drawn == g
            if len(self.drawn):
                draw = Draw(self.draw[own, 0], self.draw[own, 1:], units[own])
                share, low, high = estimate_shares(
                    Sums._make([*self.sums[g, :3], proba[g], squared[g]]), draw
                )
                share = share if fit.sample.scheme.multilabel else share / share.sum()
                found[:, g] = share, np.minimum(low, share), np.maximum(high, share)
        keys = [
            pl.Series(c.name + "_input" * (c.name in OWN), c).gather(np.arange(found[0].size) // k)
            for c in self.keys
        ]
        values: tuple = (
            list(classes) * len(self.sums),
            documents.ravel().round().astype(np.int64),
            *found.reshape(3, -1).round(6),
        )
        return pl.DataFrame(
            [*keys, *(pl.Series(n, v, nan_to_null=True) for n, v in zip(OWN, values, strict=True))]
        )

    def in_order(self) -> "GroupSums":
        """Read a column of texts as whole numbers, such as years, if that loses nothing."""
        numbers = (c.cast(pl.Int64, strict=False) for c in self.keys if c.dtype == pl.String)
        whole = [
            c for c in numbers if c.cast(pl.String).equals(self.keys[c.name].replace("", None))
        ]
        return self.by(self.keys.with_columns(whole)) if whole else self

    def checked(self) -> Self:
        if self.too_many:
            raise InputError(f"Shares are for at most {MAX_GROUPS:,} groups, and `by` makes more.")
        return self


def share_figures(sums: GroupSums, fit: Fit) -> Figures:
    """Return the shares of the whole corpus, and of each group if they are few enough to draw."""
    sums, k = sums.in_order(), len(fit.rules.classes)

    def listed(table: pl.DataFrame) -> list[list[Figures]]:
        rows = [
            {n: x if x is None or n == "documents" else plain(x) for n, x in row.items()}
            for row in table.select(OWN[1:]).to_dicts()
        ]
        return [rows[start : start + k] for start in range(0, len(rows), k)]

    groups = []
    if sums.keys.width and len(sums.sums) * k <= MAX_LISTED:
        names = sums.keys.select(
            pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=" / ")
        )
        gold = np.bincount(sums.drawn, minlength=len(sums.sums)).tolist()
        groups = [
            {"value": name, "documents": round(size), "random_gold": n, "classes": classes}
            for name, size, n, classes in zip(
                names.to_series(), sums.sums[:, 0], gold, listed(sums.table(fit)), strict=True
            )
        ]
    return {
        "weight": fit.weight,
        "by": sums.keys.columns,
        "corrected": bool(len(sums.drawn)),
        "classes": listed(sums.by(pl.DataFrame()).table(fit))[0],
        "groups": groups,
    }


def _grouped(columns: pl.DataFrame, n_rows: int) -> tuple[pl.DataFrame, np.ndarray, bool]:
    """Return the distinct rows in order, each row's place among them, and if they are too many."""
    if columns.width and n_rows:
        columns = columns.with_columns(
            pl.col(pl.Binary).bin.encode("hex"), pl.col(pl.Duration).dt.total_seconds()
        )
        keys = columns.unique().sort(columns.columns, nulls_last=True)
        if keys.height <= MAX_GROUPS:
            places = columns.join(
                keys.with_row_index("\0"),
                columns.columns,
                "left",
                nulls_equal=True,
                maintain_order="left",
            )
            return keys, places["\0"].to_numpy().astype(np.int64), False
        return pl.DataFrame(), np.zeros(n_rows, np.int64), True
    return columns, np.zeros(n_rows, np.int64), False
