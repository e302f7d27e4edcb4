"""Write function from comment."""

import re
from functools import partial

from lsprotocol import types

from defscribe.errors import DefscribeError, LeftAloneError
from defscribe.features.body.from_comment import function_edits, request_at, write_function
from defscribe.lsp.action import Action, ActionContext, Offer, named_position
from defscribe.lsp.applying import apply
from defscribe.lsp.documents import Document
from defscribe.lsp.session import Session
from defscribe.models.runtime.scheduler import Priority
from defscribe.syntax.text import Edit


async def _offers(context: ActionContext) -> list[Offer]:
    if not request_at(context.document.module, context.offset):
        return []
    return [Offer("Write function from comment", context.position())]


async def _run(ls: Session, params: types.ExecuteCommandParams) -> None:
    document, offset = named_position(ls, params.arguments)
    if not (request := request_at(document.module, offset)):
        raise LeftAloneError("put the cursor on a comment that says what the function should do")
    async with ls.client.progress("Write function", params.work_done_token):
        settings = await ls.settings(document.uri)
        work = partial(write_function, document.module, request, settings)
        written = await ls.generation.run(settings, Priority.ASKED, work)

    def place(now: Document) -> list[Edit]:
        last_line = document.text[document.module.line_start(request.end) : request.end]
        requests = []
        for match in re.finditer(re.escape(last_line), now.text):
            found = request_at(now.module, match.start())
            if found and found.text == request.text:
                requests.append(found)
        if not requests:
            raise DefscribeError("the comment changed meanwhile, so nothing was written")
        nearest = min(requests, key=lambda each: abs(each.end - request.end))
        return function_edits(now.module, nearest, written, settings)

    await apply(ls, "Write function", document.uri, place)


ACTION = Action("refactor.rewrite.function", "defscribe.writeFunction", _offers, _run, rank=50)
