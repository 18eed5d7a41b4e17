"""The statuses of decision records."""

SUPERSEDED = "superseded"
IN_FORCE = "accepted", "approved", "adopted", "decided", "implemented", "active", "final", "amended"
UNDECIDED = "proposed", "draft", "on hold", "in review", "under review", "pending", "deferred"
RETIRED = SUPERSEDED, "rejected", "declined", "withdrawn", "abandoned", "deprecated", "obsolete"
