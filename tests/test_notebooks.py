"""Each notebook runs from top to bottom, draws, and comes to what its text says."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
# The documentation site takes the outputs from here, and so need not run the notebooks again.
EXECUTED = FOLDER.parent / "build" / "notebooks"
PICTURES = {"image/png", "application/vnd.plotly.v1+json"}
# The claims of each story, in the names that its cells leave behind.
CLAIMS = {
    "1-tour": [
        "sorted(each.shape.kind for each in result) == ['cylinder', 'torus']",
        "[label >= 0 for label in result.predict(new)] == [True, True, False]",
        "[each.irreducibility().status for each in clean.exact()] == ['irreducible'] * 2",
        "explorer.result is not None",
    ],
    "2-from-points-to-a-proof": [
        "cubic.ideal == algset.Ideal([y - x**3 + 2 * x], [x, y])",
        "verdict.status == 'irreducible' and verdict.verify()",
        "union.irreducibility().status == 'reducible'",
        "list(verdicts.rational) == ['irreducible'] * 5",
        "algset.fit(np.c_[t, np.pi * t**2]).exact() is None",
    ],
    "3-learning-from-two-labels": [
        "union.score(test.points, test.labels) > 0.97 > 0.7 > svm.score(test.points, test.labels)",
        "len(asked) == 5 and five.score(data.points, data.labels) > 0.97",
    ],
    "4-limits-of-learning": [
        "all(e > theory.lower_bound(balls, n) for e, n in zip(errors['SVM'], counts))",
        "errors['union ERM'][counts.index(4)] < theory.lower_bound(balls, 4)",
        "exists == {'logistic': False, 'hinge': False, 'quadratic': True}",
        "min(falls) >= worst >= best.gain * (1 - 1e-6) > 0",
    ],
    "5-coins": [
        "len(coins) == 24",
        "set(coins.kind) == {'circle', 'ellipse'}",
        "largest.shape.kind == 'circle'",
    ],
    "6-a-machined-part": [
        "sorted(faces.kind) == sorted(part.names) and result.prior == 'part'",
        "sorted(faces.radius.dropna().round(1)) == [12, 20, 40]",
        "abs(np.degrees(chamfer.angle) - 45) < 0.5 and abs(fillet.radii[1] - 5) < 0.05",
        "abs(bore.length - 30) < 0.2 and 0.05 < bore.form_error < 0.2",
        "abs(touched.radius - 12) < 4 * touched.radius_error",
        "len(mesh.faces) > 10_000",
    ],
    "7-modes-of-a-linkage": [
        "sorted(each.degrees for each in modes) == [(1, 1, 2), (2,) * 6]",
        "all(verdict.status == 'irreducible' and verdict.verify() for verdict in verdicts)",
        "linkage == forms[0] | forms[1]",
        "switches == ((-1, 0, 1, 0), (1, 0, 3, 0))",
    ],
    "8-invariants-of-a-loop": [
        "curve.dimension == 1 and 4 * total - (n * (n + 1)) ** 2 in invariants",
        "holds_at_start and is_kept and not survives_the_fault",
        "outliers.tolist() == [10, 75] and len(str(pairs[75][0])) == 29",
        "swaps == [True, True] and starts_on_the_union",
    ],
    "9-laws-in-a-table": [
        "len(found) == 4 and len(shuffled) == 0",
        "list(wrong.index) == orders.attrs['slips'] and wrong.deviations.min() > 100",
        "gaps.after.gross == 0 and gaps.after.survey1 == gaps.before.survey1 > 0",
        "accuracy > 0.99 > max(scores)",
    ],
}


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.ipynb")))
def test_a_notebook_tells_the_truth(name, tmp_path):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the outputs before committing."
    story = list(notebook.cells)
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {claim}") for claim in CLAIMS[name]]
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}, store_widget_state=False).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum(bool(PICTURES & set(output.get("data", ()))) for output in outputs) >= 2
    notebook.cells = story
    EXECUTED.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, EXECUTED / f"{name}.ipynb")
