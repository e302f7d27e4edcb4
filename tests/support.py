"""Helpers that the tests share."""

import asyncio
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from defscribe.features.docstring.write import UPDATE, docstring_change, slots_for
from defscribe.models.decoding import Completion
from defscribe.settings import Settings
from defscribe.syntax.module import Module

EXAMPLES = Path(__file__).parent.parent / "examples"
COMMAND = Path(sys.executable).with_name("defscribe")
AREA = "def area(width, height):\n    return width * height\n"
TOP = {"line": 0, "character": 0}
CASES = json.loads((Path(__file__).parent / "data/docstring_cases.json").read_bytes())


class Scripted:
    """A model that answers each request from a script, and then with made-up sentences.

    A round is one text for every row, or a list; rows beyond its end get nothing.
    """

    def __init__(self, tokenizer, rounds):
        self.tokenizer = tokenizer
        self.rounds = list(rounds)
        self.requests = []

    def decode(self, request):
        self.requests.append(request)
        assert len({len(row) for row in request.rows}) == 1
        count = len(request.rows)
        texts = (
            self.rounds.pop(0)
            if self.rounds
            else [f" Thing {letter}.\n" for letter in _letters(count)]
        )
        if not isinstance(texts, list):
            texts = [texts] * count
        texts = texts + [""] * (count - len(texts))
        return [text if isinstance(text, Completion) else Completion(text) for text in texts]


def _letters(count):
    return ["".join(chr(ord("a") + int(digit)) for digit in str(n)) for n in range(count)]


def cursor(marked):
    """Return a text without its `$0`, and where that stood."""
    return marked.replace("$0", ""), marked.index("$0")


def last_function(text):
    module = Module(text)
    return module, module.functions[-1]


def revised(text, prose="Text.", name=None, revision=UPDATE, **settings):
    """Return a text after a docstring got the same prose in every slot, and what was reported."""
    module, function = last_function(text)
    function = module.named(name) if name else function
    slots = slots_for(module, function, Settings(**settings), revision)
    docstring = tuple(replace(entry, text=prose) for entry in slots)
    edits, notes = docstring_change(module, function, docstring, Settings(**settings), revision)
    return module.edited(edits), notes


def documented(*arguments, **options):
    return revised(*arguments, **options)[0]


def defscribe(*arguments, cwd=None, **environment):
    """Run the installed command."""
    command = [COMMAND, *map(str, arguments)]
    environment = os.environ | {key: str(value) for key, value in environment.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    done.stdout, done.stderr = (out.decode(errors="replace") for out in (done.stdout, done.stderr))
    return done


def messages(editor):
    return " ".join(each["message"] for each in editor.sent("window/showMessage"))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)


PROJECT = {
    "shop/__init__.py": "from .net import send_again\nfrom . import loop\nopen('imported', 'w')\n",
    "shop/net.py": """\
def send_again(upload, attempts=3):
    for _ in range(attempts):
        try:
            return upload.send()
        except ConnectionError:
            sleep(1)

class Link:
    def close(self):
        self.socket.shutdown()
""",
    "shop/text.py": '''\
def first_word(text):
    """Return the first word of a text.

    Parameters
    ----------
    text : str
        Words with spaces between. Not empty.
    """
    return text.split()[0]
''',
    ".gitignore": "build/\n",
    "build/net.py": "def ignored(): pass\n",
    "env/pyvenv.cfg": "",
    "env/lib.py": "def installed(): pass\n",
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder
