"""The scopes that the chat's one key goes through."""

from msgspec import Struct

from engram_store.memory import Memory
from engram_store.model.records import Document, DocumentKind, Project, Scope


class Reach(Struct, frozen=True):
    name: str
    detail: str = ""
    kind: DocumentKind | None = None
    project_id: str = ""
    document_id: str = ""

    def scope(self, memory: Memory) -> Scope:
        return memory.scope(self.kind, self.project_id, self.document_id)


def reaches(project: Project | None, document: Document | None) -> list[Reach]:
    """Those on offer for what is in view. The first is the usual one."""
    name, project_id = (project.name, project.id) if project else ("", "")
    offered = [Reach("this project", name, project_id=project_id)] if project else []
    offered.append(Reach("everything"))
    if document and document.kind != "chat":
        offered.append(Reach(f"this {document.kind}", document.title, document_id=document.id))
    return [
        *offered,
        Reach("notes only", name, "note", project_id),
        Reach("sessions only", name, "session", project_id),
    ]
