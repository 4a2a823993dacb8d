"""The scopes that the chat can draw on: this project, everything, this document, and so on."""

from msgspec import Struct

from engram_store.memory import Memory
from engram_store.model.records import Document, DocumentKind, Project, Scope


class ChatScope(Struct, frozen=True):
    name: str
    detail: str = ""
    kind: DocumentKind | None = None
    project_id: str = ""
    document_id: str = ""

    def scope(self, memory: Memory) -> Scope:
        return memory.scope(self.kind, self.project_id, self.document_id)


def chat_scopes(project: Project | None, document: Document | None) -> list[ChatScope]:
    """Those on offer for what is in view. The first is the usual one."""
    name, project_id = (project.name, project.id) if project else ("", "")
    offered = [ChatScope("this project", name, project_id=project_id)] if project else []
    offered.append(ChatScope("everything"))
    if document and document.kind != "chat":
        offered.append(ChatScope(f"this {document.kind}", document.title, document_id=document.id))
    return [
        *offered,
        ChatScope("notes only", name, "note", project_id),
        ChatScope("sessions only", name, "session", project_id),
    ]
