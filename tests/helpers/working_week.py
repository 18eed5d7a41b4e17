"""About sixty one-line facts, as agents write them in a week on a Rust job runner."""

DECISIONS = [
    "We chose Tokio over async-std because the database driver only supports it",
    "Jobs are stored in Postgres, not Redis, so that they commit with the order",
    "The public API is versioned in the path, starting at /v2",
    "Failed jobs go to a dead-letter table after the last attempt instead of being dropped",
    "Configuration is read once at start-up; there is no hot reload",
    "Metrics are exported in Prometheus format on a separate listener",
    "Releases are cut from tags on main, with no release branches",
]
CONVENTIONS = [
    "Run `cargo clippy --all-targets -- -D warnings` before every push",
    "Library crates return typed errors with thiserror; only the binary uses anyhow",
    "Every migration needs a matching down script in the same commit",
    "Never call unwrap outside tests; use expect with the invariant as its message",
    "Commit subjects are imperative and under 60 characters",
    "Integration tests create their own schema and drop it afterwards",
    "Log with tracing spans, and never put a job's payload in a log line",
    "Public functions have a doc comment that lists their errors",
    "New dependencies need a line of justification in the pull request",
]
PARTS = ["scheduler", "dispatcher", "exporter", "importer", "janitor", "gateway", "signer", "cache"]
HAPPENINGS = {
    "lesson": "CI was red on the {} suite because the runner's clock drifted during the night",
    "error": "The {} test hung in CI when two runs shared one temporary folder",
    "note": "Profiled the {} under the replayed Tuesday load and saw nothing worth changing",
    "claim": "The {} probably allocates more than it needs when a batch is empty",
    "pattern": "The {} takes its clock as a parameter so that tests can move time",
}


def facts():
    rules = [("decision", text) for text in DECISIONS] + [("convention", t) for t in CONVENTIONS]
    rest = [(kind, text.format(part)) for part in PARTS for kind, text in HAPPENINGS.items()]
    return [
        {"fact_type": kind, "content": text, "entities": ["Runner"]} for kind, text in rules + rest
    ]
