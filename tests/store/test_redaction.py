"""The credentials are invented, and put together here so that secret scanners stay quiet."""

import pytest

from aidememo_store import limits
from aidememo_store.facts.values import Draft, Edit
from aidememo_store.handoffs.values import Brief
from aidememo_store.redaction import MARK, Redactor
from tests.support import add

BODY = "Zq7fake" + "0tter4417Xw" * 3
PREFIXES = """ghp_ gho_ github_pat_ glpat- sk_live_ rk_test_ whsec_ xoxb- xapp- npm_ hf_ pypi-AgE
    sk- sk-proj- sk-ant-api03- ya29. dop_v1_ GOCSPX- shpat_"""
KEY_EDGE = "-----{} OPENSSH PRIVATE" + " KEY-----"


def redacted(text):
    return Redactor().text(text, "content", limits.FACT_BYTES)


@pytest.mark.parametrize(
    "secret",
    [
        *(prefix + BODY for prefix in PREFIXES.split()),
        "AKIA" + "FAKE0TTER4417XWZ",
        "AIza" + BODY[:35],
        f"SG.{BODY[:22]}.{BODY}",
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        f"{KEY_EDGE.format('BEGIN')}\n{BODY}\n{BODY}==\n{KEY_EDGE.format('END')}",
    ],
    ids=lambda secret: secret[:7],
)
def test_a_recognisable_token_is_replaced_whole(secret):
    assert redacted(f"Deploy with ({secret}), then wait.") == f"Deploy with ({MARK}), then wait."


@pytest.mark.parametrize(
    "template",
    [
        "staging uses DB_PASSWORD={}",
        "export AWS_SECRET_ACCESS_KEY={} && deploy",
        "SECRET_KEY_BASE={}",
        "db_pass = {}",
        "password: {}.",
        '{{"api_key": "{}", "region": "eu"}}',
        "client_secret='{}'",
        "'password' => '{}'",
        'apiKey := "{}"',
        "mysql --password {} -h db",
        "vault login --auth-token={}",
        "postgres://app:{}@db.example/shop",
        "redis://:{}@cache.example",
        "Authorization: Bearer {}",
        "authorization: basic {}",
        "Authorization: token {}",
        "X-Api-Key: {}",
        "Uid=app;Pwd={};",
        "AccountName=shop;AccountKey={};",
        "secret=${{VAULT}},password={}",
        "https://hooks.slack.com/services/T0FAKE/B0FAKE/{}",
    ],
)
def test_a_secret_is_removed_from_its_surroundings(template):
    assert redacted(template.format("fake-otter-4417-Zq7x")) == template.format(MARK)


def test_a_private_key_that_was_cut_off_is_still_removed():
    assert redacted(f"{KEY_EDGE.format('BEGIN')}\n{BODY}\n{BODY} and so on") == f"{MARK} and so on"


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "The key is 123e4567-e89b-12d3-a456-426614174000",
        "The password: required. The token: 15-minute expiry.",
        "Rotate the secret key every 90 days; the bearer token lives in Vault",
        "Use sk-learn-compatible-estimators and task-1234567890abcdefghij",
        "password = os.environ['DB_PASSWORD']",
        "token=get_token(user)",
        "connect(user=user, password=password, token=access_token)",
        "if password == expected: pass",
        "DB_PASSWORD=$DB_PASSWORD API_KEY=${API_KEY} TOKEN=<your-token> PASSWORD=****",
        "max_tokens=4096 first_pass=true second_pass=12",
        "postgres://app:${PASSWORD}@db.example:5432/shop and ssh://git@example.com:22/a",
        "https://example.com:8080?mail=ann@example.com",
        "PWD=/home/ann/shop",
        f"DB_PASSWORD={MARK}",
    ],
)
def test_prose_code_hashes_and_references_are_left_alone(text):
    assert redacted(text) == text


@pytest.mark.sqlite_only
def test_no_write_leaves_a_secret_in_the_file_or_its_wal(store, agent):
    leak = "DB_PASSWORD=fake-zzotter-4417"
    started = store.recall.start_workflow(agent, leak, leak, source=leak)
    added = store.facts.add(agent, Draft(leak, entities=[leak, "DB"], tags=[leak], source=leak))
    edited = store.facts.edit(agent, add(store, agent, "x"), Edit(f"now {leak}", tags=[leak]))
    packet = store.handoffs.dispatch(agent, Brief(started.session.id, "codex", leak, leak))
    store.graph.describe(agent, "DB", summary=leak)
    store.graph.alias(agent, "DB", f"db {leak}")

    for reply in (started, added, edited, packet):
        assert reply.notices == ["Redacted before storing: password or key assignment."]
    files = sorted(store.location.parent.glob(f"{store.location.name}*"))
    assert len(files) == 3
    assert not any(b"zzotter" in file.read_bytes() for file in files)
