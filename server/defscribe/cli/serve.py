"""The `serve` command."""

from argparse import Namespace

from defscribe.lsp import server


def serve(arguments: Namespace) -> int:
    """Run the language server; the flags stand in for settings that the editor leaves out."""
    return server.serve({"model": arguments.model, "device": arguments.device})
