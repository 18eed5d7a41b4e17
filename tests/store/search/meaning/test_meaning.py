"""With the real model."""

import json
import os
import subprocess
import sys
import time
from string import ascii_lowercase

import pytest

from aidememo_agent import AideMemoClient
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.location import for_a_child
from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.search.meaning import space
from aidememo_store.search.meaning.model import Model
from aidememo_store.search.totals.values import Op
from aidememo_store.search.values import Match
from aidememo_store.store import Store
from tests.helpers.support import AIDEMEMO, add
from tests.mcp.agents import over_stdio

pytestmark = pytest.mark.usefixtures("model")

FACTS = [
    "User prefers dark mode",
    "The database ran out of disk space overnight",
    "Invoices are sent on the first of the month",
    "Never force push to main",
]
DISK_QUERY = "storage was full"


@pytest.fixture
def embedded(store, agent):
    ids = [add(store, agent, text) for text in FACTS]
    assert store.search.meaning.rebuild() == len(FACTS)
    return ids


def hits(store, caller, query, *where, **options):
    return [
        (hit.fact.id, hit.match) for hit in store.search.find(caller, query, *where, **options).hits
    ]


def test_a_question_finds_its_answer_in_other_words(store, agent, embedded):
    assert hits(store, agent, "What theme does the user like?")[0][0] == embedded[0]
    assert hits(store, agent, DISK_QUERY) == [(embedded[1], Match.MEANING)]
    assert hits(store, agent, DISK_QUERY, keywords_only=True) == []


@pytest.mark.parametrize("query", ["banana bread recipe", "Who won the 1998 world cup?", "zxqv"])
def test_an_unrelated_query_finds_nothing(store, agent, embedded, query):
    assert hits(store, agent, query) == []


FOREIGN = [
    "База данных переполнилась ночью",
    "База данных обновляется утром",
    "Кошка спит на диване возле Redis",
    "배포는 금요일에 하지 않는다",
    "고양이가 소파에서 잔다",
    "缓存在部署后失效",
    "发票每月一号寄出",
    "แมวนอนบนโซฟา",
]


def test_a_script_that_the_model_cannot_read_is_matched_by_words_alone(store, agent, embedded):
    ids = [add(store, agent, text) for text in FOREIGN]
    mixed = add(store, agent, "The café in Zürich closes early on Sundays (воскресенье)")
    store.search.meaning.rebuild()

    for query in "рецепт бананового хлеба", "오늘 날씨 어때", "天气预报", "ฝนตก", "zxqv":
        assert hits(store, agent, query) == []
    found = store.search.find(agent, "кошка")
    assert [hit.fact.id for hit in found.hits] == [ids[2]]
    assert "cannot read this script" in found.notices[0]
    assert hits(store, agent, "Swiss coffee shop opening hours") == [(mixed, Match.MEANING)]
    assert store.search.find(agent, DISK_QUERY).notices == []
    assert not any(store.review.curation.report(agent).items.values())


def test_a_model_reads_the_scripts_that_its_vocabulary_has(
    store, agent, model_folder, tmp_path, monkeypatch
):
    """The default model, with a Russian word in place of each of 2,000 English ones."""
    tokenizer = json.loads((model_folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary, letters = tokenizer["model"]["vocab"], "абвгдежзиклмнопрстуфхцчшэю"
    for word in ["cat", "kitten", *filter(str.isalpha, list(vocabulary)[-3000:])]:
        spelled = word.translate(str.maketrans(ascii_lowercase, letters))
        vocabulary[spelled] = vocabulary.pop(word)
    (folder := tmp_path / "russian").mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "onnx").symlink_to(model_folder / "onnx")
    monkeypatch.setenv("AIDEMEMO_MODEL", str(folder))
    with Store(store.location) as reopened:
        cat = add(reopened, agent, "ваф")
        reopened.search.meaning.rebuild()
        assert hits(reopened, agent, "лиффдо") == [(cat, Match.MEANING)]


def test_without_onnxruntime_search_is_by_keyword_and_says_why(store, agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    fact = add(store, agent, "Redis is slow")
    found = store.search.find(agent, "redis")
    assert found.hits[0].fact.id == fact
    assert "needs onnxruntime" in found.notices[0]
    assert "needs onnxruntime" in store.review.curation.report(agent).notices[0]
    with pytest.raises(Unavailable, match="needs onnxruntime"):
        store.search.meaning.rebuild()


def test_meaning_respects_sources_and_filters_and_stays_out_of_totals(store, agent, embedded):
    assert hits(store, Caller("other"), DISK_QUERY) == []
    assert hits(store, agent, DISK_QUERY, FactFilter(types=("lesson",))) == []
    assert store.search.totals.run(agent, DISK_QUERY, Op.COUNT).matched == 0


def test_a_fact_is_found_by_its_new_meaning_right_after_an_edit(store, agent, embedded):
    assert hits(store, agent, DISK_QUERY)
    store.facts.edit(agent, embedded[1], Edit("The cat sleeps on the sofa"))
    assert hits(store, agent, DISK_QUERY) == []
    assert hits(store, agent, "kitten napping") == [(embedded[1], Match.MEANING)]
    assert (store.search.meaning.rebuild(), store.search.meaning.rebuild()) == (1, 0)


def test_the_shortlist_of_a_large_store_keeps_the_closest(store, agent, embedded, monkeypatch):
    monkeypatch.setattr(space, "_COMPARED_IN_FULL", 10)
    store.facts.add_many(agent, [Draft(f"Meeting number {n} was moved") for n in range(100)])
    store.search.meaning.rebuild()
    assert hits(store, agent, DISK_QUERY)[0][0] == embedded[1]


def test_facts_without_vectors_still_match_by_keyword_and_the_reply_says_so(store, agent, embedded):
    store.facts.add_many(agent, [Draft(f"Kafka partition {n}") for n in range(30)])
    found = store.search.find(agent, "kafka")
    assert found.total == 30
    assert found.notices == ["30 of 34 facts are not embedded yet and match by keyword only."]


def test_another_models_vectors_are_not_compared(
    store, embedded, model_folder, tmp_path, monkeypatch
):
    (tmp_path / "other").symlink_to(model_folder)
    monkeypatch.setenv("AIDEMEMO_MODEL", str(tmp_path / "other"))
    with Store(store.location) as reopened:
        assert reopened.search.meaning.rebuild() == len(FACTS)


@pytest.mark.parametrize("damage", ["missing", "empty", "corrupt"])
def test_without_a_usable_model_search_is_by_keyword_and_says_why(
    store, agent, embedded, tmp_path, monkeypatch, damage
):
    folder = tmp_path / "model"
    if damage != "missing":
        folder.mkdir()
    if damage == "corrupt":
        (folder / "model.onnx").write_text("not a model")
    monkeypatch.setenv("AIDEMEMO_MODEL", str(folder))
    with Store(store.location) as reopened:
        found = reopened.search.find(agent, "dark mode")
        assert found.hits[0].fact.id == embedded[0]
        assert found.notices[-1].startswith("Searched by keyword only")
        assert str(folder) in found.notices[-1]
        with pytest.raises(Unavailable):
            reopened.search.meaning.rebuild()


def test_a_folder_in_the_working_directory_cannot_stand_in_for_the_default(model_folder, tmp_path):
    (tmp_path / DEFAULT_MODEL).mkdir(parents=True)
    assert Model.locate(DEFAULT_MODEL, download=False) == model_folder


def test_turned_off_it_says_nothing(store, agent, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_MODEL", "off")
    assert store.search.find(agent, "anything").notices == []
    with pytest.raises(InvalidInput):
        store.search.meaning.rebuild()


def test_offline_the_command_fails_in_one_line(store):
    env = {k: v for k, v in os.environ.items() if k != "AIDEMEMO_MODEL" and not k.startswith("HF_")}
    command = [AIDEMEMO, "--store", for_a_child(store.location), "vector-rebuild"]
    done = subprocess.run(
        command, env=env | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert (done.returncode, line[:26]) == (1, "Error: cannot fetch Xenova")


def test_one_worker_embeds_at_a_time_and_another_takes_over(store, agent):
    store.facts.add_many(agent, [Draft(f"Kafka partition {n}") for n in range(30)])
    with Store(store.location) as server:
        with store._db.exclusively("embedder", wait=True):
            server.search.meaning.keep_up()
            time.sleep(1.5)
            assert server.search.find(agent, "kafka").notices
        deadline = time.monotonic() + 30
        while server.search.find(agent, "kafka").notices:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert store.search.meaning.rebuild() == 0


async def test_every_interface_ranks_alike(store, agent, embedded):
    query = "What theme does the usre prefer?"
    command = [
        AIDEMEMO,
        "--store",
        for_a_child(store.location),
        "--source-id",
        "shop",
        "search",
        query,
        "--json",
    ]
    from_cli = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    with AideMemoClient(store.location, source_id="shop") as client:
        from_sdk = client.search(query)
    async with over_stdio(store.location, source_id="shop") as mcp:
        reply = await mcp.search(query=query)
    assert reply["mode"] == "hybrid"
    for hits in (from_cli, reply["results"]):
        assert [hit | {"session_id": None} for hit in hits] == from_sdk
    assert from_cli[0]["fact_id"] == embedded[0]
