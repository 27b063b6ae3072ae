"""The protocol: one handler for each message, which converts its positions and asks a feature's module."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from rondel.base.diagnostics import RondelError
from rondel.base.resources import data_folder
from rondel.base.source import Source, Span
from rondel.formatting import format_source
from rondel.formatting.files import with_endings_of
from rondel.ide import completion, hover, navigation, outline, renaming, semantic_tokens
from rondel.ide.workspace import Analysis, Document, View, Workspace
from rondel.lsp import publishing
from rondel.lsp.locations import Places, is_copy, path_of
from rondel.model.program import Reference

_BURST = 0.005
"""Seconds. Edits that have queued up during a check are all read before the next one."""
_TYPING_PAUSE = 0.25
"""Seconds without an edit, after which every file of every open pack is checked."""

_ICONS = {
    "Class": ("kind", "thing", "action kind"),
    "Struct": ("record", "table"),
    "Enum": ("enum",),
    "EnumMember": ("enum member",),
    "Field": ("field",),
    "Property": ("value", "input", "report"),
    "Constant": ("setting",),
    "Function": ("function", "procedure", "action"),
    "Method": ("step", "test", "scenario"),
    "Event": ("tag", "rule", "tactic", "choice", "disable"),
    "Module": ("pack",),
    "Keyword": ("keyword",),
}


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("rondel", version("rondel"), types.TextDocumentSyncKind.Full)
        self.texts = Workspace()
        self.publisher = publishing.Publisher(self.texts, self.text_document_publish_diagnostics)
        self.asked_to_stop = False
        self._reporting = False
        self._pending: asyncio.TimerHandle | None = None

    def places(self) -> Places:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        return Places(self.texts, types.PositionEncodingKind(encoding).value)

    def refresh(self, edited: str | None = None) -> None:
        def quickly(uri: str) -> None:
            self.publisher.publish_errors(uri, self.places())
            self._pending = loop.call_later(_TYPING_PAUSE, fully)

        def fully() -> None:
            self.publisher.publish_all(self.places())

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
        return view, self.places().positions(view.source).offset(params.position)

    def named(self, params: Any) -> list[Reference]:
        view, offset = self.cursor(params)
        return navigation.named_at(view.analysis.program, view.source, offset)

    def packs_naming(self, reference: Reference, params: Any) -> list[Analysis]:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        # The declaring pack may be outside the workspace, and its tests are no part of a dependency.
        home = Path(reference.symbol.span.source.path)
        others = self.texts.everything([*filter(None, map(path_of, uris)), *[home] * home.is_file()])
        return navigation.packs_naming(reference.symbol, [self.view(params).analysis, *others])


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
    server.texts.documents[uri] = Document(uri, path_of(uri), text, params.text_document.version)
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
    replaced = server.places().range(span)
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
    return types.Hover(_markdown(found[1]), server.places().range(found[0])) if found else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    return list(map(server.places().location, navigation.definitions(server.named(params))))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    named = server.named(params)
    if not named:
        return []
    symbol = named[0].symbol
    programs = [
        each.program for each in server.packs_naming(named[0], params) or [server.view(params).analysis]
    ]
    spans = navigation.occurrences(symbol, programs)
    wanted = (span for span in spans if params.context.include_declaration or span != symbol.span)
    return list(map(server.places().location, wanted))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, semantic_tokens.LEGEND)
def colours(params: types.SemanticTokensParams) -> types.SemanticTokens:
    source = server.view(params).source
    return semantic_tokens.semantic_tokens(source, server.places().positions(source))


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    places = server.places()

    def convert(entry: outline.Entry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=entry.name,
            detail=entry.sort,
            kind=types.SymbolKind[_icon(entry.sort)],
            range=places.range(entry.span),
            selection_range=places.range(entry.name_span),
            children=list(map(convert, entry.parts)),
        )

    return list(map(convert, outline.outline(server.view(params).source)))


# ---------------------------------------------------------------- changing


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    return server.places().range(_renamable(params).span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    reference, places = _renamable(params), server.places()
    try:
        edits = renaming.rename(reference.symbol, params.new_name, server.packs_naming(reference, params))
    except renaming.Refusal as refusal:
        raise _failure(str(refusal)) from None
    changes: dict[str, list[types.TextEdit]] = {}
    for span, text in edits:
        if not places.is_writable(span.source):
            raise _failure(f"{span} uses `{reference.symbol.name}`, and cannot be edited.")
        changes.setdefault(places.uri(span.source), []).append(types.TextEdit(places.range(span), text))
    return types.WorkspaceEdit(changes=changes)


def _renamable(params: types.PrepareRenameParams | types.RenameParams) -> Reference:
    view, named = server.view(params), server.named(params)
    if not view.loaded:
        raise _failure(f"This pack does not load, so a use could be missed. {view.loading_problems[0]}")
    if not named:
        raise _failure("There is no name here that rules declare.")
    symbol = named[0].symbol
    if not navigation.is_spelled(symbol):
        raise _failure(f"`{symbol.name}` is part of the language.")
    home = symbol.span.source
    installed = not server.places().is_writable(home) or is_copy(path_of(params.text_document.uri))
    if installed or (_is_bundled(home) and not _is_bundled(view.source)):
        raise _failure(f"`{symbol.name}` belongs to the pack {symbol.pack.name}, which is not yours to edit.")
    return named[0]


def _is_bundled(source: Source) -> bool:
    return Path(source.path).absolute().is_relative_to(os.path.realpath(data_folder("stdlib_rules")))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    view, places = server.view(params), server.places()
    start, end = map(places.positions(view.source).offset, (params.range.start, params.range.end))
    actions = []
    for diagnostic in view.diagnostics:
        span, fix = diagnostic.span, diagnostic.fix
        if (
            span
            and fix is not None
            and span.source is view.source
            and span.start <= end
            and start <= span.end
        ):
            edit = types.TextEdit(places.range(span), fix)
            verb = f"Change to `{fix}`" if span.text else f"Add `{fix.strip()}`"
            action = types.CodeAction(
                title=verb if fix else f"Remove `{span.text}`",
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[publishing.convert(diagnostic, span, places)],
                is_preferred=True,
                edit=types.WorkspaceEdit(changes={params.text_document.uri: [edit]}),
            )
            actions.append(action)
    return actions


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
    return [types.TextEdit(server.places().range(Span(source, 0, len(source.text))), written)]
