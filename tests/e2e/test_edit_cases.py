"""Small files on which an edit could lose or falsify what an author wrote."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support import defscribe

CASES = json.loads((Path(__file__).parent.parent / "data/edit_cases.json").read_bytes())


@pytest.mark.usefixtures("model_folder")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    path = tmp_path / case["file"]
    path.write_bytes(case["source"].encode())
    done = defscribe(case["command"], case["file"], *case["args"], cwd=tmp_path)
    assert "Traceback" not in done.stderr
    after = path.read_bytes().decode()
    result = done.stdout if "--check" in case["args"] else after
    assert [text for text in case["contains"] if text not in result] == []
    assert [text for text in case["lacks"] if text in result] == []
    assert case["exit"] in (None, done.returncode)
    if case.get("unchanged"):
        assert after == case["source"]
    elif (
        case["command"] == "doc"
        and "--update" not in case["args"]
        and "--check" not in case["args"]
    ):
        assert after != case["source"]
    if case.get("doctests"):
        subprocess.run([sys.executable, "-m", "doctest", path.name], cwd=tmp_path, check=True)
