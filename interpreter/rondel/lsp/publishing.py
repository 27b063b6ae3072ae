"""Sends diagnostics to the editor, for open files and for the other files of their packs."""

from __future__ import annotations

from collections.abc import Callable

from lsprotocol import types

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Span
from rondel.check import check_pack
from rondel.ide.workspace import Workspace, without_tests
from rondel.lsp.locations import Places, is_copy

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Publisher:
    def __init__(self, workspace: Workspace, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._workspace = workspace
        self._send = send
        self._shown: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}

    def publish_errors(self, uri: str, places: Places) -> None:
        """The quick answer to a keystroke: one file's errors, which do not depend on other files' tests."""
        view = self._workspace.view(uri)
        if not view.loaded or is_copy(self._workspace.documents[uri].path):
            return
        errors = check_pack(without_tests(view.analysis.pack, view.source), warn=False).program.errors
        own = [
            convert(each, each.span, places)
            for each in errors
            if each.span and each.span.source is view.source
        ]
        _, shown = self._shown.get(uri, (None, []))
        # Warnings take the whole pack to work out. Those on show stay until then, and do not flicker.
        if own or all(each.severity == _SEVERITIES["error"] for each in shown):
            self._publish(uri, own)

    def publish_all(self, places: Places) -> None:
        documents = self._workspace.documents
        found: dict[str, list[types.Diagnostic]] = {uri: [] for uri in [*self._shown, *documents]}
        covered: set[str] = set()
        for uri, document in documents.items():
            if document.name in covered or is_copy(document.path):
                continue
            view = self._workspace.view(uri)
            covered.update(source.path for source in view.analysis.pack.sources)
            for diagnostic in view.diagnostics:
                span = diagnostic.span or Span(view.source, 0, 0)
                listed = found.setdefault(places.uri(span.source), [])
                if (converted := convert(diagnostic, span, places)) not in listed:
                    listed.append(converted)
        for uri, diagnostics in found.items():
            self._publish(uri, diagnostics)

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        document = self._workspace.documents.get(uri)
        version = document.version if document else None
        if self._shown.get(uri) != (version, diagnostics):
            self._send(types.PublishDiagnosticsParams(uri, diagnostics, version))
        self._shown[uri] = version, diagnostics
        if not (document or diagnostics):
            del self._shown[uri]


def convert(diagnostic: Diagnostic, span: Span, places: Places) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(places.location(label.span), label.message)
        for label in diagnostic.labels
        if label.span.source.text
    ]
    return types.Diagnostic(
        range=places.range(span),
        message="\n".join(filter(None, [diagnostic.message, diagnostic.hint])),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source="rondel",
        related_information=related or None,
    )
