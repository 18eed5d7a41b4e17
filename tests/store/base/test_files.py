from aidememo_store.base.files import replacing


def test_one_process_can_replace_two_files_of_a_folder_at_once(tmp_path):
    with replacing(tmp_path / "a") as first, replacing(tmp_path / "b") as second:
        first.write("one")
        second.write("two")
    assert [(tmp_path / name).read_text() for name in "ab"] == ["one", "two"]
