import doctest
import shutil
import subprocess
import sys
import types

import pytest

from support import EXAMPLES, defscribe

pytestmark = pytest.mark.usefixtures("model_folder")

MIXED = """\
def public(): return 1
def _private():
    def nested(): return 1
class C:
    @property
    def size(self): return 1
    @size.setter
    def size(self, value): self.x = value
"""


@pytest.mark.parametrize(
    "data", [b"def one():\r\n\treturn 1", b"# coding: latin-1\ndef \xe9(): f()\n"]
)
def test_the_diff_applies_and_is_what_write_does(tmp_path, data):
    (path := tmp_path / "my file.py").write_bytes(data)
    command = [shutil.which("defscribe", path=str(sys.prefix) + "/bin"), "doc", "."]
    diff = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert path.read_bytes() == data
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=tmp_path, input=diff, check=True)
    patched = path.read_bytes()
    path.write_bytes(data)
    assert defscribe("doc", "--write", path).returncode == 0
    assert path.read_bytes() == patched != data
    assert defscribe("doc", path).stdout == ""


@pytest.mark.parametrize(
    ("arguments", "count"),
    [(["m.py"], 4), (["m.py", "--all"], 6), (["m.py::_private.nested", "m.py::C"], 3)],
)
def test_what_a_target_covers(tmp_path, arguments, count):
    (tmp_path / "m.py").write_text(MIXED)
    done = defscribe("doc", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout.count('"""')) == (0, 2 * count)


def test_one_bad_target_does_not_stop_the_others(tmp_path):
    (tmp_path / "bad.py").write_bytes(b"\xff\xfe")
    (tmp_path / "good.py").write_text("def one(): return 1\n")
    done = defscribe("doc", "gone.py", ".", "good.py::onee", "--write", cwd=tmp_path)
    assert done.returncode == 2
    for message in ("gone.py: no such file", "bad.py: Python cannot read", "did you mean one?"):
        assert message in done.stderr
    assert '"""' in (tmp_path / "good.py").read_text()


def test_the_example_stubs_get_working_bodies(tmp_path):
    path = shutil.copy(EXAMPLES / "stubs.py", tmp_path)
    assert defscribe("body", "--write", path).returncode == 0
    module = types.ModuleType("stubs")
    exec((tmp_path / "stubs.py").read_text(), vars(module))
    assert doctest.testmod(module) == (0, 1)
    assert module.circle_area(1) == pytest.approx(3.1416, 1e-4)


def test_after_set_up_no_socket_is_opened_and_torch_is_not_imported(tmp_path):
    (tmp_path / "m.py").write_text("def one(): return 1\n")
    program = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and os._exit(9))\n"
        "from defscribe.cli.main import main\n"
        "sys.exit(main() or 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, "doc", tmp_path], check=False)
    assert done.returncode == 0


def test_doctor(tmp_path):
    well = defscribe("doctor", "--device", "cpu")
    assert (well.returncode, "trial: wrote" in well.stdout) == (0, True)
    empty = defscribe("doctor", DEFSCRIBE_CACHE=tmp_path)
    assert (empty.returncode, "run `defscribe setup`" in empty.stdout) == (2, True)
    assert not list(tmp_path.iterdir())
