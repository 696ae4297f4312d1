import subprocess
import sys

# What DuckDB looks for to tell that it is in Jupyter, where its progress bar needs ipywidgets.
AS_IN_JUPYTER = """
import sys, types
sys.modules["IPython"] = ipython = types.ModuleType("IPython")
ipython.get_ipython = lambda: types.SimpleNamespace(config={"IPKernelApp": {}})
sys.modules["ipywidgets"] = None
import acierto
assert acierto.evaluate(data=sys.argv[1])["accuracy"].value == 0.5
"""


def test_a_file_is_read_in_a_notebook_without_widgets(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("truth,predicted\n" + "0,0\n1,0\n0,1\n1,1\n" * 5000)
    subprocess.run([sys.executable, "-c", AS_IN_JUPYTER, path], check=True)
