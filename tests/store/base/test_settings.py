import subprocess

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings, ambient_caller


def configure(home, text):
    (home / ".aidememo").mkdir(exist_ok=True)
    (home / ".aidememo" / "config.toml").write_text(text)
    return Settings.load()


def test_each_way_to_name_a_store_beats_the_ones_before_it(tmp_path, home, monkeypatch):
    assert Settings.load().locate_store() == home / ".aidememo" / "memory.sqlite"
    (tmp_path / "_meta").mkdir()
    (tmp_path / "_meta" / "wiki.sqlite").touch()
    assert Settings.load().locate_store() == tmp_path / "_meta" / "wiki.sqlite"
    settings = configure(home, '[store]\npath = "~/configured"\n[projects.shop]\npath = "~/shop"')
    assert settings.locate_store() == home / "configured"
    assert settings.locate_store(project="shop") == home / "shop"
    monkeypatch.setenv("AIDEMEMO_STORE", "ambient")
    assert settings.locate_store() == tmp_path / "ambient"
    assert settings.locate_store(project="shop") == home / "shop"
    assert settings.locate_store("given", "shop") == tmp_path / "given"


def test_a_subfolder_finds_its_checkouts_own_store(tmp_path, monkeypatch):
    for folder in ("_meta", "src", "src/.git"):
        (tmp_path / folder).mkdir()
    subprocess.run(["git", "init", "-q"], check=True)
    (tmp_path / "_meta" / "wiki.sqlite").touch()
    monkeypatch.chdir("src")
    assert Settings().locate_store() == tmp_path / "_meta" / "wiki.sqlite"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[store", "cannot read .*config.toml"),
        ("store.path = 7", "store.path in config.toml must be of type str"),
        ('default_project = "gone"', "project 'gone' is not in"),
        ('store.path = "~no-such-user-here/x"', "no home folder"),
    ],
)
def test_a_bad_configuration_is_refused_by_name(home, text, message):
    with pytest.raises(InvalidInput, match=message):
        configure(home, text).locate_store()


def test_the_time_zone_must_exist(home):
    assert str(configure(home, 'store.timezone = "Asia/Seoul"').zone()) == "Asia/Seoul"
    with pytest.raises(InvalidInput, match="not a time zone"):
        configure(home, 'store.timezone = "Mars/Base"').zone()


def test_blank_arguments_fall_back_to_the_environment(monkeypatch):
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", " shop ")
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "codex")
    assert ambient_caller(" ", "claude") == Caller("shop", "claude")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ('default_projet = "shop"', "default_project"),
        ('[store]\ndefault_project = "shop"', "default_project"),
        ('[search]\nmodle = "off"', "search.model"),
    ],
)
def test_a_misspelt_key_is_refused(home, text, meant):
    with pytest.raises(InvalidInput, match=f"did you mean {meant}"):
        configure(home, text).refuse_misspelt()
    configure(home, "[search]\nrrf_k = 60").refuse_misspelt()
