"""The protocol: one handler for each message, which converts its positions and asks `rondel.ide`."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol

from rondel.base.diagnostics import RondelError
from rondel.base.source import Span
from rondel.formatting import format_source
from rondel.formatting.files import with_endings_of
from rondel.ide import completion, hover, navigation, outline, renaming
from rondel.ide.quick_fixes import quick_fixes
from rondel.ide.semantic_tokens import TYPES, semantic_tokens
from rondel.ide.workspace import Document, View, Workspace
from rondel.lsp import publishing
from rondel.lsp.locations import Locations, is_copy, path_of
from rondel.model.program import Reference

_BURST = 0.005
"""Seconds. Edits that have queued up during a check are all read before the next one."""
_TYPING_PAUSE = 0.25
"""Seconds without an edit, after which every file of every open pack is checked."""

_ICONS = {
    "Class": ("kind", "thing", "action kind"),
    "Struct": ("record", "table", "die"),
    "Enum": ("enum",),
    "EnumMember": ("enum member",),
    "Field": ("field",),
    "Property": ("value", "input", "report"),
    "Constant": ("setting",),
    "Function": ("function", "procedure", "action"),
    "Method": ("step", "test", "scenario"),
    "Event": ("tag", "rule", "tactic", "choice", "disable", "duration"),
    "Module": ("pack", "display"),
    "Keyword": ("keyword",),
}


class _Protocol(LanguageServerProtocol):
    """pygls drops a request that it cannot read, or that follows `shutdown`. The editor would wait."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" not in data or "method" not in data:
                raise
            # It then fails as any request does whose method is unknown or whose handler raises.
            return JsonRPCRequestMessage(data["id"], str(data["method"]), data["jsonrpc"], None)

    def handle_message(self, message: Any) -> None:
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            refusal = JsonRpcInvalidRequest("The server has been shut down.")
            self._send_response(message.id, error=refusal.to_response_error())
        else:
            super().handle_message(message)


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("rondel", version("rondel"), types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.texts = Workspace()
        self.publisher = publishing.Publisher(self.texts, self.text_document_publish_diagnostics)
        self.asked_to_stop = False
        self._reporting = False
        self._pending: asyncio.TimerHandle | None = None

    def locations(self) -> Locations:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        return Locations(self.texts, types.PositionEncodingKind(encoding).value, self._folder_uris())

    def refresh(self, edited: str | None = None) -> None:
        def quickly(uri: str) -> None:
            self.publisher.publish_errors(uri, self.locations())
            self._pending = loop.call_later(_TYPING_PAUSE, fully)

        def fully() -> None:
            self.publisher.publish_all(self.locations())

        loop = asyncio.get_running_loop()
        self.drop_pending()
        self._pending = loop.call_later(_BURST, partial(quickly, edited) if edited else fully)

    def drop_pending(self) -> None:
        if self._pending:
            self._pending.cancel()

    def report_server_error(self, error: Exception, source: Any) -> None:
        # Telling an editor that has gone would fail in turn, and so on without end.
        if not self._reporting:
            self._reporting = True
            try:
                super().report_server_error(error, source)
            finally:
                self._reporting = False

    def view(self, params: Any) -> View:
        if params.text_document.uri not in self.texts.documents:
            raise _failure(f"{params.text_document.uri} is not open.")
        return self.texts.view(params.text_document.uri)

    def cursor(self, params: Any) -> tuple[View, int]:
        view = self.view(params)
        return view, self.locations().positions(view.source).offset(params.position)

    def named(self, params: Any) -> list[Reference]:
        view, offset = self.cursor(params)
        return navigation.named_at(view.analysis.program, view.source, offset)

    def folders(self) -> list[Path]:
        return list(filter(None, map(path_of, self._folder_uris())))

    def _folder_uris(self) -> list[str]:
        return [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]


server = Server()


def serve() -> int:
    """Answer until the editor goes. Gives the exit status that the protocol asks for."""
    log = logging.StreamHandler()
    log.setLevel(logging.ERROR)
    # A refusal is an answer, and needs no traceback in the editor's log.
    log.addFilter(lambda record: not (record.exc_info and record.exc_info[0] is JsonRpcException))
    logging.getLogger().addHandler(log)
    # A check makes many small objects at once, and collecting in the middle of it delays the answer.
    gc.freeze()
    gc.set_threshold(100_000)
    # pygls closes the stream that it is given.
    server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    return 0 if server.asked_to_stop else 1


def _failure(message: str) -> JsonRpcException:
    return JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)


def _icon(sort: str) -> str:
    return next((icon for icon, sorts in _ICONS.items() if sort in sorts), "Variable")


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


# ---------------------------------------------------------------- keeping up


@server.feature(types.INITIALIZED)
def watch_files(params: types.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    if (
        workspace
        and workspace.did_change_watched_files
        and workspace.did_change_watched_files.dynamic_registration
    ):
        watchers = [types.FileSystemWatcher(glob) for glob in ("**/*.rules", "**/pack.toml", "**/pack.lock")]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watching]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    text = server.workspace.get_text_document(uri).source
    path = path_of(uri)
    server.texts.documents[uri] = Document(uri, path, text, params.text_document.version, is_copy(path))
    server.refresh(uri if isinstance(params, types.DidChangeTextDocumentParams) else None)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.texts.close(params.text_document.uri)
    server.refresh()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def disk_changed(params: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
    server.refresh()


@server.feature(types.SHUTDOWN)
def stopping(params: None) -> None:
    server.asked_to_stop = True
    server.drop_pending()


# ---------------------------------------------------------------- asking


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "{"]))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    span, items = completion.complete(*server.cursor(params))
    replaced = server.locations().range(span)
    return [
        types.CompletionItem(
            label=item.label,
            kind=types.CompletionItemKind[_icon(item.sort)],
            detail=item.detail,
            documentation=_markdown(item.docs) if item.docs else None,
            sort_text=f"{rank:05}",
            text_edit=types.TextEdit(replaced, item.label),
        )
        for rank, item in enumerate(items)
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def describe(params: types.HoverParams) -> types.Hover | None:
    view, offset = server.cursor(params)
    found = hover.hover(view.analysis.program, view.source, offset)
    return types.Hover(_markdown(found[1]), server.locations().range(found[0])) if found else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    return list(map(server.locations().location, navigation.definitions(server.named(params))))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    named = server.named(params)
    if not named:
        return []
    symbol = named[0].symbol
    spans = navigation.uses(symbol, server.view(params), server.texts, server.folders())
    wanted = (span for span in spans if params.context.include_declaration or span != symbol.span)
    return list(map(server.locations().location, wanted))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(TYPES, []))
def tokens(params: types.SemanticTokensParams) -> types.SemanticTokens:
    locations, last = server.locations(), types.Position(0, 0)
    data: list[int] = []
    for span, name in semantic_tokens(server.view(params).source):
        place = locations.range(span)
        start, end = place.start, place.end
        column = start.character - (last.character if start.line == last.line else 0)
        data += [start.line - last.line, column, end.character - start.character, TYPES.index(name), 0]
        last = start
    return types.SemanticTokens(data)


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    locations = server.locations()

    def convert(entry: outline.Entry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=entry.name,
            detail=entry.sort,
            kind=types.SymbolKind[_icon(entry.sort)],
            range=locations.range(entry.span),
            selection_range=locations.range(entry.name_span),
            children=list(map(convert, entry.parts)),
        )

    return list(map(convert, outline.outline(server.view(params).source)))


# ---------------------------------------------------------------- changing


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    with _refusals():
        return server.locations().range(renaming.renamable(*server.cursor(params), server.texts).span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    with _refusals():
        edits = renaming.rename(*server.cursor(params), params.new_name, server.texts, server.folders())
    locations = server.locations()
    changes: dict[str, list[types.TextEdit]] = {}
    for span, text in edits:
        changes.setdefault(locations.uri(span.source), []).append(types.TextEdit(locations.range(span), text))
    return types.WorkspaceEdit(changes=changes)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except renaming.Refusal as refusal:
        raise _failure(str(refusal)) from None


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    view, locations, uri = server.view(params), server.locations(), params.text_document.uri
    start, end = map(locations.positions(view.source).offset, (params.range.start, params.range.end))
    return [
        types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[publishing.convert(fix.diagnostic, fix.span, locations)],
            is_preferred=True,
            edit=types.WorkspaceEdit(changes={uri: [types.TextEdit(locations.range(fix.span), fix.text)]}),
        )
        for fix in quick_fixes(view, start, end)
    ]


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def format_document(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """A file that does not parse is left alone; its diagnostics say why."""
    source = server.view(params).source
    try:
        text = format_source(source)
    except RondelError:
        return []
    if text == source.text:
        return []
    written = with_endings_of(server.texts.documents[params.text_document.uri].text, text)
    return [types.TextEdit(server.locations().range(Span(source, 0, len(source.text))), written)]
