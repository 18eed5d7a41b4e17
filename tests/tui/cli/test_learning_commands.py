from aidememo_agent import Memory


def test_a_failed_run_sinks_its_fact_and_says_why(cli):
    good, bad = cli.add("Restart with care"), cli.add("Restart with force", "--kind", "recipe")
    assert cli("run", "start", "r1", "--facts-used", bad) == "Started run r1\n"
    ended = cli("run", "complete", "r1", "--outcome", "failure", "--evaluation", '{"error": "Oom"}')
    assert "failed; voted on 1 fact; its reflection is fact" in ended
    assert "+0.50 (1 helpful, 0 harmful)" in cli(
        "fact", "vote", good, "helpful", "--reason", "Fine"
    )
    assert [line.split("\t")[2] for line in cli("search", "restart").splitlines()] == [
        "[proven] Restart with care",
        "[flagged] Restart with force",
    ]
    assert "Vote: harmful, by codex in r1" in cli("fact", "get", bad)
    [hit] = cli.json("search", "restart", "--min-effectiveness", "-0.3")
    assert hit["fact_id"] == good
    assert cli.json("run", "list", "--status", "failed") == [cli.json("run", "show", "r1")]
    assert "no run 'r9'" in cli.error("run", "abort", "r9")
    assert "--logs must be a JSON object" in cli.error(
        "run", "complete", "r1", "--outcome", "failure", "--logs", "[1"
    )


def test_outcomes_and_statuses_are_taken_in_either_spelling(cli):
    for word in ("succeeded", "success", "failed", "failure"):
        cli("run", "start", word)
        cli("run", "complete", word, "--outcome", word)
    for status, ended in ("complete", {"succeeded", "success"}), ("failure", {"failed", "failure"}):
        assert {run["run_id"] for run in cli.json("run", "list", "--status", status)} == ended
    refusal = cli.error("run", "complete", "r1", "--outcome", "ok")
    assert "--outcome must be one of succeeded, failed, not 'ok'" in refusal
    cli("feature", "create", "login", "--step", "Logs in")
    assert cli("feature", "step", "login", "1", "passed")
    assert "1/1 passing" in cli("feature", "show", "login")


def test_a_fact_gains_readers_step_by_step(cli):
    fact_id = cli.add("The plan", "--visibility", "private", "--metadata", '{"n": 1}')
    assert cli.json("fact", "list", "--actor-id", "claude") == []
    assert "needs another actor" in cli.error("fact", "add", "x", "--share-with", "")
    fact_id = cli.json("fact", "share", fact_id, "--share-with", "claude,gemini")["id"]
    assert "Read by: claude, codex, gemini" in cli("fact", "get", fact_id, "--actor-id", "claude")
    assert "waits in Review" in cli.run("fact", "share", fact_id, "--visibility", "global").err
    assert cli.json("fact", "requests", "--actor-id", "outsider") == []
    [asked] = cli.json("fact", "requests")
    assert (asked["requested_by"], asked["metadata"]) == ("codex", {"n": 1})
    assert "is for a person" in cli.error("fact", "requests", "--approve", asked["id"])
    assert "is for a person" in cli.error("source", "global", "shop", "off")


def test_the_sdk_agrees(cli):
    with Memory.open() as memory:
        mine, _ = memory.remember([{"content": "Use DNS", "visibility": "private"}, "Use IPs"])
        memory.runs.start("r1", facts_used=[mine])
        assert memory.runs.complete("r1", "success")["votes"] == 1
        assert memory.runs.list() == [memory.runs.get("r1")] == cli.json("run", "list")
        [row] = memory.search_rows("use", bm25_only=True, min_effectiveness=0.3)
        assert (row["fact_id"], row["visibility"]) == (mine, "private")
        assert memory.client.search("use", bm25_only=True, cross_agent_ids=["claude"]) == []
        assert "visibility" not in memory.client.fact_share(mine, "source")
