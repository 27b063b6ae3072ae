"""Sends diagnostics to the editor, for open files and for the other files of their packs."""

from __future__ import annotations

from collections.abc import Callable

from lsprotocol import types

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Span
from rondel.ide.workspace import Workspace
from rondel.lsp.locations import Locations

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Publisher:
    def __init__(self, workspace: Workspace, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._workspace = workspace
        self._send = send
        self._shown: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}

    def publish_errors(self, uri: str, locations: Locations) -> None:
        view = self._workspace.view(uri)
        if not view.loaded or self._workspace.documents[uri].is_copy:
            return
        own = [convert(each, each.span, locations) for each in view.quick_errors() if each.span]
        _, shown = self._shown.get(uri, (None, []))
        # Warnings take the whole pack to work out. Those on show stay until then, and do not flicker.
        if own or all(each.severity == _SEVERITIES["error"] for each in shown):
            self._publish(uri, own)

    def publish_all(self, locations: Locations) -> None:
        documents = self._workspace.documents
        found: dict[str, list[types.Diagnostic]] = {uri: [] for uri in [*self._shown, *documents]}
        for diagnostic, span in self._workspace.diagnostics():
            listed = found.setdefault(locations.uri(span.source), [])
            if (converted := convert(diagnostic, span, locations)) not in listed:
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


def convert(diagnostic: Diagnostic, span: Span, locations: Locations) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(locations.location(label.span), label.message)
        for label in diagnostic.labels
        if label.span.source.text
    ]
    return types.Diagnostic(
        range=locations.range(span),
        message="\n".join(filter(None, [diagnostic.message, diagnostic.hint])),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source="rondel",
        related_information=related or None,
    )
