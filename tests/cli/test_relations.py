import json
from pathlib import Path

import pandas as pd
import pytest

import algset
from algset.cli import main

ORDERS = algset.datasets.orders(600).rename(columns={"gross": "=gross"})


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ORDERS.to_csv("orders.csv", index=False)


def test_the_json_and_the_violations_describe_the_file(capsys):
    assert main(["relations", "orders.csv", "--json", "--violations", "wrong.csv"]) == 0
    document, wrong = json.loads(capsys.readouterr().out), pd.read_csv("wrong.csv")
    assert [each["where"] for each in document["relations"]] == [
        None,
        None,
        "customer == 'retail'",
        "customer == 'trade'",
    ]
    assert list(wrong.line - 2) == ORDERS.attrs["slips"]
    assert document["violations"] == len(wrong)
    assert set(wrong.column) == {"'=gross"}, "a spreadsheet must not take the name for a formula"


def test_saved_relations_are_shown_and_check_another_file(capsys):
    main(["relations", "orders.csv", "--save", "orders.algset"])
    first = capsys.readouterr().out
    assert main(["show", "orders.algset"]) == 0
    assert first.startswith(capsys.readouterr().out)
    assert main(["relations", "orders.csv", "--result", "orders.algset"]) == 0
    assert capsys.readouterr().out == first
    assert main(["show", "orders.algset", "--mesh", "faces.ply"]) == 1
    assert main(["relations", "orders.csv", "--result", "orders.algset", "--degree", "2"]) == 1
    assert main(["classify", "orders.csv", "--result", "orders.algset"]) == 1
    assert "algset relations" in capsys.readouterr().err


def test_no_file_is_destroyed_without_force():
    Path("wrong.csv").write_text("line,my remark\n")
    assert main(["relations", "orders.csv", "--violations", "wrong.csv"]) == 1
    assert Path("wrong.csv").read_text() == "line,my remark\n"
    assert main(["relations", "orders.csv", "--violations", "orders.csv", "--force"]) == 1
    assert main(["relations", "orders.csv", "--violations", "wrong.csv", "--force"]) == 0
    assert len(pd.read_csv("wrong.csv")) == len(ORDERS.attrs["slips"])
