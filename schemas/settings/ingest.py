"""Settings of `ingest`."""

from dataclasses import dataclass

from keymatch.schemas.settings.options import Settings, option


@dataclass(frozen=True, kw_only=True)
class IngestSettings(Settings):
    documents: str | None = option(None, "file, folder or glob of full texts", metavar="PATH")
    abstracts: str | None = option(None, "file, folder or glob of abstracts", metavar="PATH")
    delete: tuple[str, ...] = option(
        (), "remove document=ID, abstract=ID, or the ids in a table with document_id or abstract_id", metavar="WHAT"
    )
    sync: bool = option(False, "also remove the records that are no longer among the documents or abstracts given")
    max_removed: float = option(
        0.2,
        "stop if a larger share of the sure links would go, although their records have not changed",
        minimum=0,
        maximum=1,
        metavar="SHARE",
    )
    forget: tuple[str, ...] = option((), "return a setting that the store keeps to its default", metavar="OPTION")
    rebuild_after: float = option(
        0.25, "match everything anew once this share of a side has changed; 0 does so now", minimum=0, metavar="SHARE"
    )


# These concern one run. The store keeps all other settings.
NOT_KEPT = frozenset(
    {"documents", "abstracts", "delete", "sync", "max_removed", "forget", "rebuild_after", "strict", "max_rejected"}
)
