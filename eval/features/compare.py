"""Checks Asktab's features with CatBoost on held-out rows, beside the best five of Featuretools.

Usage: compare.py ASKTAB DATA [SPLITS [FIRST_SEED]], where DATA holds loans/ and marketing/.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import featuretools as ft
import pandas as pd
from catboost import CatBoostClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split


@dataclass
class Task:
    name: str
    rows: pd.DataFrame
    target: str
    keys: list[str]
    sides: list[Path]
    synthesise: Callable[[pd.DataFrame], pd.DataFrame]


def loans(folder: Path) -> Task:
    sides = [folder / f"{name}.csv" for name in ["account", "disp", "client", "district", "card_dev"]]

    def dated(frame: pd.DataFrame, column: str) -> pd.DataFrame:
        return frame.assign(**{column: pd.to_datetime("19" + frame[column].astype(str))})

    def synthesise(rows: pd.DataFrame) -> pd.DataFrame:
        account, disp, client, district, card = (pd.read_csv(it, na_values="?") for it in sides)
        tables = {
            "loan": (dated(rows, "date"), "loan_id", "date"),
            "account": (dated(account, "date"), "account_id", "date"),
            "disp": (disp, "disp_id"),
            "client": (client, "client_id"),
            "district": (district, "code"),
            "card": (dated(card, "issued"), "card_id", "issued"),
        }
        links = [
            ("account", "account_id", "loan", "account_id"),
            ("account", "account_id", "disp", "account_id"),
            ("client", "client_id", "disp", "client_id"),
            ("district", "code", "account", "district_id"),
            ("disp", "disp_id", "card", "disp_id"),
        ]
        cutoffs = dated(rows, "date")[["loan_id", "date"]].rename(columns={"date": "time"})
        entities = ft.EntitySet("loans", tables, links)
        found, _ = ft.dfs(entityset=entities, target_dataframe_name="loan", cutoff_time=cutoffs, max_depth=3)
        return found.loc[rows["loan_id"]].set_axis(rows.index)

    rows = pd.read_csv(folder / "loan_dev.csv")
    return Task("loans", rows, "status", ["loan_id", "account_id"], sides, synthesise)


def marketing(folder: Path) -> Task:
    def synthesise(rows: pd.DataFrame) -> pd.DataFrame:
        entities = ft.EntitySet("marketing", {"calls": (rows.reset_index(names="row"), "row")})
        arithmetic = [f"{it}_numeric" for it in ["add", "subtract", "multiply", "divide"]]
        found, _ = ft.dfs(entityset=entities, target_dataframe_name="calls", trans_primitives=arithmetic, max_depth=1)
        return found

    rows = pd.read_csv(folder / "bank-additional.csv", sep=";").dropna(subset="y")
    return Task("marketing", rows, "y", [], [], synthesise)


def for_catboost(frame: pd.DataFrame) -> pd.DataFrame:
    def plain(cells: pd.Series) -> pd.Series:
        if pd.api.types.is_numeric_dtype(cells):
            return cells.astype(float).replace([float("inf"), -float("inf")], float("nan"))
        return cells.astype(object).fillna("").astype(str)

    return frame.apply(plain)


def fitted(columns: pd.DataFrame, outcome: pd.Series) -> CatBoostClassifier:
    labels = [it for it in columns if not pd.api.types.is_numeric_dtype(columns[it])]
    model = CatBoostClassifier(iterations=300, learning_rate=0.04, depth=4, verbose=False, allow_writing_files=False)
    return model.fit(columns, outcome, cat_features=labels)


def of_asktab(binary: str, task: Task, train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "train.csv"), Path(folder, "test.csv")]
        train.to_csv(files[0], index=False)
        test.drop(columns=task.target).to_csv(files[1], index=False)
        out = Path(folder, "out")
        command: list[str | Path] = [binary, "features", *files, *task.sides, "--target", task.target, "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        both = pd.concat([pd.read_csv(out / it.name) for it in files])
    return both.drop(columns=list(train)).set_axis([*train.index, *test.index])


def one_split(binary: str, task: Task, synthesised: pd.DataFrame, seed: int) -> dict[str, float]:
    train, test = train_test_split(task.rows, test_size=0.3, stratify=task.rows[task.target], random_state=seed)
    own = for_catboost(task.rows.drop(columns=[task.target, *task.keys]))
    outcome = task.rows[task.target] == task.rows[task.target].max()

    def auc(added: pd.DataFrame) -> float:
        columns = own.join(added)
        model = fitted(columns.loc[train.index], outcome[train.index])
        return float(roc_auc_score(outcome[test.index], model.predict_proba(columns.loc[test.index])[:, 1]))

    ranker = fitted(own.join(synthesised).loc[train.index], outcome[train.index])
    importance = pd.Series(ranker.feature_importances_, ranker.feature_names_)[list(synthesised)]
    return {
        "before": auc(own[[]]),
        "Asktab": auc(for_catboost(of_asktab(binary, task, train, test))),
        "Featuretools": auc(synthesised[importance.nlargest(5).index]),
    }


def main(binary: str, data: str, splits: str = "20", first_seed: str = "100") -> None:
    for task in [loans(Path(data, "loans")), marketing(Path(data, "marketing"))]:
        found = task.synthesise(task.rows.drop(columns=task.target))
        synthesised = for_catboost(found.drop(columns=list(task.rows), errors="ignore"))
        seeds = range(int(first_seed), int(first_seed) + int(splits))
        aucs = pd.DataFrame([one_split(binary, task, synthesised, seed) for seed in seeds])
        aucs["Asktab less Featuretools"] = aucs["Asktab"] - aucs["Featuretools"]
        print(task.name, aucs.agg(["mean", "sem"]).round(4), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
