from pathlib import Path

from aidememo_store.base.times import DAY

REMEMBER = "kb", "remember", "--title", "Resolver timeouts", "--body"


def test_consolidate_shows_its_plan_applies_it_and_says_how_to_undo(cli):
    keeper, loser = cli.add("Use pnpm here."), cli.add("Use pnpm here")
    assert cli("curate").split("\t")[:4] == ["duplicates", keeper, loser, "safe to merge"]
    assert cli("consolidate").splitlines() == [
        f"{loser}\t{keeper}\tUse pnpm here.",
        "Would merge 1 duplicate; add --apply to do it",
    ]
    assert cli("curate", "--apply") == "There was nothing to change\n"
    *_, did, undo = cli("consolidate", "--apply").splitlines()
    assert (did, len(cli.json("fact", "list", "--current-only"))) == ("Merged 1 duplicate", 1)
    cli(*undo.removeprefix("Undo: aidememo ").split())
    assert cli.json("curate", "merge", loser, keeper)["merges"][0]["keeper"]["id"] == loser
    assert "--operator" in cli.error("curate", "dismiss", "duplicates", keeper, loser)


def test_kb_remembers_refuses_amends_and_finds(cli):
    flags = "--domain", "k8s,dns", "--domain", "net", "--workspace", ".", "--project", "shop"
    first = cli.json(*REMEMBER, "Set ndots:5", *flags)["id"]
    assert first in cli.error(*REMEMBER, "Something else")
    assert cli(*REMEMBER, "- Set ndots:1", "--supersedes", first) == f"Amended capsule {first}\n"
    [hit] = cli.json("kb", "search", "error: resolver (timeouts)", "--mode", "bm25")
    assert (hit["body"], hit["domain_tags"]) == ("- Set ndots:1", ["k8s", "dns", "net"])
    assert (hit["workspace_path"], hit["project_id"]) == (str(Path.cwd()), "shop")
    assert "Title: Resolver timeouts" in cli("kb", "get", first)
    assert cli("kb", "list", "--kind", "gotcha") == ""


def test_getting_or_finding_a_capsule_is_retrieval_and_listing_is_not(cli, clock, monkeypatch):
    first = cli.json(*REMEMBER, "Set ndots:1")["id"]
    cli.add("An ordinary fact")
    for retrieve in ("get", first), ("search", "ndots"):
        clock.now += 15 * DAY
        monkeypatch.setenv("AIDEMEMO_NOW_MS", str(clock.now))
        assert cli.json("kb", "curate")["decayed"] == 1
        assert [cli.json("kb", "list")[0]["decay_score"] for _ in "ab"] == [0.1, 0.1]
        cli("kb", *retrieve)
        assert cli.json("kb", "list")[0]["decay_score"] == 0
