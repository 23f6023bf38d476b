import subprocess
import sys

SCRIPT = """
import sys
from workings.cli.startup import load_libraries
load_libraries()
assert not {"pandas", "scipy.stats"} & set(sys.modules)
import pandas
from sklearn.impute import SimpleImputer  # calls scipy.stats.mode through a bare import
frame = pandas.DataFrame({"x": [1, 1, 2, None]})
print(SimpleImputer(strategy="most_frequent").fit(frame).statistics_)
"""


def test_what_is_left_out_at_the_start_still_loads_when_needed():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True) == "[1.]\n"
