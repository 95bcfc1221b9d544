"""DuckDB behaves differently when it finds itself in a Jupyter kernel."""

import subprocess
import sys

# What DuckDB looks at: no script, an IPython kernel, and no ipywidgets to draw progress with.
CELL = """
import sys, types
import pandas, tagtalk
kernel = types.SimpleNamespace(config={"IPKernelApp": {}})
sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: kernel)
sys.modules["ipywidgets"] = None
times = pandas.date_range("2024-01-01", periods=48, freq="h", name="time")
frame = pandas.DataFrame({"flow": range(48)}, index=times)
frame.to_csv("pump.csv")
for data in (frame, "pump.csv"):
    with tagtalk.connect(data, tz="UTC", model="none") as chat:
        print(chat.ask("average flow on 2024-01-02")._repr_html_().count(">35.5<"))
"""


def test_frames_and_files_are_answered_in_a_kernel_without_widgets(tmp_path):
    run = subprocess.run([sys.executable, "-c", CELL], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout.split(), run.stderr) == (["1", "1"], "")
