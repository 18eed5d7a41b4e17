import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.memory.facts.values import Draft
from aidememo_store.memory.keywords.analyzer import tokens
from aidememo_store.search.values import Match
from tests.helpers.support import add


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("The workers were retrying", "worker retries"),
        ("The deploy broke checkout", "break"),
        ("won't rebuild a/b", "won't"),
        ("won’t rebuild a/b", "WON'T"),
        ("won't rebuild a/b", "a/b"),
        ("Redis's memory", "redis"),
        ("Le café de Søren à Zürich", "cafe soren zurich"),
        ("cafe\u0301 opened", "café"),
        ("ＲＥＤＩＳ is down", "redis"),
        ("Die Straße", "STRASSE"),
        ("Ошибка подключения", "ошибка"),
        ("सर्वर बंद है", "सर्वर"),
        ("明天清理缓存目录", "缓存"),
        ("明天清理缓存目录", "缓"),
        ("重启Redis服务", "redis"),
        ("キャッシュを削除する", "キャッシュ"),
        ("데이터베이스를 재시작했다", "데이터베이스"),
        ("ล้างแคชพรุ่งนี้", "แคช"),
        ("Call getUserById first", "getuserbyid"),
        ("Call getUserById first", "user id"),
        ("Call getUserById first", "get_user_by_id"),
        ("The HTTPServer hangs", "http server"),
        ("See src/db/pool.py:42 for it", "src/db/pool.py"),
        ("See src/db/pool.py for it", "pool.py"),
        ("See src/db/pool.py for it", "pool"),
        ("Got ECONNRESET again", "econnreset"),
        ("Upgrade to 2.4.1 soon", "2.4.1"),
        ("Ported from C++ to C#", "c#"),
        ("Ask IT for access", "it"),
    ],
)
def test_text_is_found_as_people_would_search_for_it(store, agent, stored, query):
    wanted = add(store, agent, stored)
    add(store, agent, "Something else about C")
    [hit] = store.search.find(agent, query).hits
    assert (hit.fact.id, hit.match) == (wanted, Match.EXACT)


@pytest.mark.parametrize(
    "query", ['"', "", "  ", "*", "NEAR(", "a:b:", "-", "'; DROP TABLE x", "\\"]
)
def test_syntax_is_only_text(store, agent, query):
    add(store, agent, "won't rebuild")
    assert store.search.find(agent, query).hits == []


def test_the_exact_identifier_comes_first(store, agent):
    exact = add(store, agent, "The job ledger-sync-eu failed overnight after its third retry")
    sibling = add(store, agent, "We chose ledger-sync-us in the EU", fact_type="decision")
    hits = store.search.find(agent, "ledger-sync-eu").hits
    assert [hit.fact.id for hit in hits] == [exact, sibling]


def test_long_paths_that_differ_only_at_the_end_stay_apart():
    start = "very/deep/" * 30
    assert tokens(start + "a.py")[0].whole != tokens(start + "b.py")[0].whole


def test_any_text_finds_itself(store, agent):
    @given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30))
    def check(text):
        text = f"marker {text}"
        [receipt] = store.facts.add(agent, Draft(text)).receipts
        hits = store.search.find(agent, text, limit=200).hits
        assert any(hit.fact.id == receipt.id and hit.match is Match.EXACT for hit in hits)

    check()
