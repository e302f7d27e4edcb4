"""Both directions of translation, on the valid split of Barone and Sennrich's corpus."""

import ast
import random
import re
import textwrap
from functools import partial
from pathlib import Path
from typing import Any

from defscribe.docstrings.outline import Entry, Part
from defscribe.features.docstring.fill import fill
from defscribe.index.texts import first_paragraph
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.body import body_in, body_request
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.module import Module
from model_export.evaluation.scores import Generate, all_rouges, bleu, rouge


def evaluate_barone(folder: Path, sample: int, seed: int, generate: Generate) -> list[Any]:
    """Print the figures for summaries and for bodies, and return the outputs."""
    names = ("declarations", "descriptions", "bodies")
    columns = [(folder / f"data_ps.{name}.valid").read_bytes().splitlines() for name in names]
    rows = [[each.decode("latin-1") for each in row] for row in zip(*columns, strict=True)]
    rows = random.Random(seed).sample(rows, min(sample, len(rows)))
    functions = [(_code(head), _docstring(told), _code(body)) for head, told, body in rows]

    summaries = generate([partial(_summary, f"{head}\n{body}\n") for head, _, body in functions])
    summaries = [each or "" for each in summaries]
    pairs = [(row[1], f"'{summary}'") for row, summary in zip(rows, summaries, strict=True)]
    plain = [(told, summary) for (_, told, _), summary in zip(functions, summaries, strict=True)]
    brief = [(first_paragraph(told.partition("\n")[0]), summary) for told, summary in plain]
    print(
        f"Barone docstrings: BLEU {bleu(pairs):.2f}, {all_rouges(plain)}; "
        f"against first lines, ROUGE-L F1 {rouge(brief)[2]:.1f}",
        flush=True,
    )

    stubs = (f"{head}\n    {told!r}\n    pass\n" for head, told, _ in functions)
    bodies = generate([partial(_body, stub) for stub in stubs])
    valid = sum(bool(each.strip() and parse_python(f"def _():\n{each}")) for each in bodies)
    pairs = [(row[2], _escaped(body)) for row, body in zip(rows, bodies, strict=True)]
    plain = [(own, body) for (_, _, own), body in zip(functions, bodies, strict=True)]
    print(
        f"Barone bodies: {valid / len(rows):.1%} valid, BLEU {bleu(pairs):.2f},",
        all_rouges(plain),
        flush=True,
    )
    return [
        {"name": head, "author": told, "summary": summary, "body": body}
        for (head, told, _), summary, body in zip(functions, summaries, bodies, strict=True)
    ]


def _summary(source: str, model: Decoder) -> str:
    module = Module(source)
    return fill(module, module.functions[0], (Entry(Part.SUMMARY),), model)[0].text


def _body(source: str, model: Decoder) -> str:
    """Return the greedy body as it comes. Without its file, the checks would refuse most."""
    module = Module(source)
    function = module.functions[0]
    [written] = model.decode(body_request(module, function, model.tokenizer))
    return textwrap.indent(body_in(function, written.text + "\nend") or "", "    ")


def _code(escaped: str) -> str:
    lines = re.split(r" DCNL ?(?= )| DCNL ", escaped)
    indented = (
        re.sub(r"^(?: DCSP )+", lambda m: "    " * (len(m[0]) // 6), each) for each in lines
    )
    return "\n".join(indented).replace(" DCSP ", " ")


def _docstring(escaped: str) -> str:
    text = escaped[1:-1].replace(" DCNL ", "\n").replace(" DCSP ", " ")
    return re.sub(r"\\(['\\])", r"\1", text).replace("DCQT", '"')


def _escaped(body: str) -> str:
    """Return a body as the corpus has them: printed from its tree, on one line."""
    if tree := parse_python(f"def _():\n{body}"):
        body = ast.unparse(tree).partition("\n")[2]
    lines = (line for line in body.split("\n") if line.strip())
    return " DCNL".join(re.sub(r"^ +", lambda m: " DCSP " * (len(m[0]) // 4), x) for x in lines)
