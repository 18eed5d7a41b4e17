def test_a_dry_run_of_each_kind_of_import_stores_nothing(cli, tmp_path):
    (tmp_path / "ours.jsonl").write_text('{"type": "fact", "data": {"content": "Ours"}}')
    (tmp_path / "aegis.jsonl").write_text(
        '{"id": "7be3a1", "content": "Theirs", "scope": "global"}'
    )
    for arguments in (["ours.jsonl"], ["--from", "aegis", "aegis.jsonl"]):
        out = cli("import", *arguments, "--dry-run")
        assert out == "Would import: 0 entities, 0 relations, 1 facts (0 errors)\n"
        assert cli.json("import", *arguments)["facts_inserted"] == 1
    assert "Theirs" in cli("search", "7be3a1")


def test_helix_is_read_from_the_current_folder(cli, tmp_path):
    (tmp_path / ".aide").mkdir()
    ship = '{"at": "2026-03-01T10:00:00Z", "type": "ship", "message": "Fix DNS"}'
    (tmp_path / ".aide/cipher-state.jsonl").write_text(ship)
    assert cli.json("import", "--from", "helix", "--dry-run")["other_records_inserted"] == 1
    assert cli.json("import", "--from", "helix")["other_records_inserted"] == 1
    assert cli.json("import", "--from", "helix")["other_records_inserted"] == 0


def test_aegis_flags_need_their_format(cli):
    assert "--from aegis" in cli.error("import", "x.jsonl", "--as-global")
