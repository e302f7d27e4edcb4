"""The commands that measure docstrings: blind reading, and edits of real ones."""

import json
import re

import pytest

from defscribe.errors import DefscribeError
from model_export.evaluation import edits
from model_export.evaluation.reading import score_sheet, write_sheet
from support import write_files

ADD = (
    'def add(a, b):\n    """Mine.\n\n    Args:\n        a: First.\n'
    '        c: Gone.\n        b: Second.\n    """\n    return a + b\n'
)


@pytest.mark.usefixtures("model_folder")
def test_a_sheet_is_blind_and_its_labels_are_scored(tmp_path, capsys):
    write_files(tmp_path, {"package/m.py": ADD})
    write_sheet(tmp_path, [tmp_path / "package"], ["defscribe-360m"], 1, 0, 0)
    sheet = (tmp_path / "sheet.txt").read_text()
    slots = dict(re.findall(r"(?m)^(\d+) \[(.*?)\]", sheet))
    assert set(slots.values()) == {"summary", "args a", "args b", "returns"}
    assert "defscribe" not in sheet
    assert len(json.loads((tmp_path / "key.json").read_text())) == 2
    with pytest.raises(DefscribeError, match="no label"):
        score_sheet(tmp_path)
    letters = {"summary": "U", "args a": "F"}
    (tmp_path / "labels.txt").write_text(
        "".join(f"{n} {letters.get(slot, 'N')}\n" for n, slot in slots.items())
    )
    score_sheet(tmp_path)
    assert "alone: nothing false 0%, useful summary 100% (n = 1)" in capsys.readouterr().out


def test_the_stress_command_finds_harm(tmp_path, monkeypatch, capsys):
    write_files(tmp_path, {"m.py": ADD})
    edits.stress_edits([tmp_path], None)
    assert "1  convert to numpy: changed" in capsys.readouterr().out
    monkeypatch.setattr(edits, "_revised", lambda *_: ("Mine.", []))
    with pytest.raises(DefscribeError, match="harm"):
        edits.stress_edits([tmp_path], None)
    printed = capsys.readouterr().out
    assert [harm in printed for harm in ("a word was lost", "napoleon", "griffe")] == [True] * 3
