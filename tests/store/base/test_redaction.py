"""The credentials are invented, and put together here so that secret scanners stay quiet."""

from hashlib import blake2b

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.redaction import MARK, Redactor
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.store import Store
from aidememo_store.team.remote.values import SharedFact
from aidememo_store.work.handoffs.values import Brief
from tests.benchmarks.redaction import FOLDER, faults, filled, redacted, templates
from tests.helpers.support import add, exported, imported

BODY = "Zq7fake" + "0tter4417Xw" * 3
PREFIXES = """ghp_ gho_ github_pat_ glpat- sk_live_ rk_test_ whsec_ xoxb- xapp- npm_ hf_ pypi-AgE
    sk- sk-proj- sk-ant-api03- ya29. dop_v1_ GOCSPX- shpat_"""
KEY_EDGE = "-----{} OPENSSH PRIVATE" + " KEY-----"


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


@pytest.mark.parametrize(
    "template",
    [
        "export STRIPE_KEY=«R32»",
        "GITHUB_TOKEN_PROD=«R32»",
        "DB_PASSWORD_PROD=«=Tr0ub4dor3xyz»",
        "POSTGRES_PASSWORD: «=mysecretpassword»",
        "DB_PASSWORD=«=Summer(2026)!»",
        "DB_PASSWORD=«=Summer[2026]!»",
        "DB_PASSWORD=«=Summer{2026}»",
        "db.internal:5432:shop:app:«=Tr0ub4dor3xyz»",
        '{"value": "«=Tr0ub4dor3xyz»", "name": "DB_PASSWORD"}',
        "- value: «=Tr0ub4dor3xyz»\n  name: DB_PASSWORD",
        "**Password:** «=Tr0ub4dor3xyz»",
        "api_key: `«R32»`",
        '{\\"api_key\\": \\"«R32»\\"}',
        "os.environ['API_KEY'] = '«R32»'",
        "- name: DB_PASSWORD⏎  value: «R32»",
        "CREATE USER app WITH PASSWORD '«=Tr0ub4dor3xyz»'",
        "mysql -u root -p«=Tr0ub4dor3xyz»",
        "curl -u admin:«=Tr0ub4dor3xyz»",
        "https://«R32»@git.example.invalid/a/b.git",
        "app:«=Tr0ub4dor3xyz»@tcp(db:3306)/shop",
        "https://a.example.invalid/b?sv=2022&sig=«R32»",
        "«hvs.+R32»",
        "«gsk_+R32»",
        "«xai-+R32»",
        "«dckr_pat_+R32»",
        "«glsa_+R32»",
        "first\\n«ghp_+R32»",
        "␛[32m«ghp_+R32»␛[0m",
        "\\u001b[1;32m«ghp_+R32»\\u001b[0m",
        "next%3D«ghp_+R32»",
    ],
)
def test_only_the_secret_is_removed_wherever_its_line_stands(template):
    for seed, around in enumerate(["{}", "Staging has {} for now.", "Run `{}` first", "({})"]):
        line, [secret] = filled(template, seed)
        assert redacted(text := around.format(line)) == text.replace(secret, MARK)


@pytest.mark.parametrize("name", sorted(file.stem for file in FOLDER.glob("*.txt")))
def test_nine_secrets_in_ten_are_caught_and_hardly_a_lookalike_is_changed(name):
    share, wrong = faults(name, seeds=2)
    assert share <= (0.1 if name.endswith("secrets") else 0.01), wrong


def test_redacted_text_stays_as_it_is():
    for template in (one for file in FOLDER.glob("*-secrets.txt") for one in templates(file.stem)):
        once = redacted(filled(template)[0])
        assert redacted(once) == once


def test_a_json_value_is_judged_by_its_key_or_by_the_name_beside_it():
    given = {"db": {"password": "otter4417"}, "env": [{"name": "API_KEY", "value": BODY}]}
    kept = {
        "page_token": "next_cursor",
        "private_key": "/etc/ssl/a.key",
        "name": "x",
        "value": BODY,
    }
    assert Redactor().json(given | kept, "metadata") == kept | {
        "db": {"password": MARK},
        "env": [{"name": "API_KEY", "value": MARK}],
    }


def test_a_weak_password_before_a_brace_is_not_taken_for_a_variable():
    assert Redactor().unchecked('"{"password=swordfish}"') == '"{"password=[REDACTED]}"'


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
        'run(env={"PGPASSWORD": password})',
        "if password == expected: pass",
        "DB_PASSWORD=$DB_PASSWORD API_KEY=${API_KEY} TOKEN=<your-token> PASSWORD=****",
        "max_tokens=4096 first_pass=true second_pass=12",
        "postgres://app:${PASSWORD}@db.example:5432/shop and ssh://git@example.com:22/a",
        "https://example.com:8080?mail=ann@example.com",
        "PWD=/home/ann/shop",
        "tokenizer.pad_token=tokenizer.eos_token",
        "page_token=next_cursor",
        'Unexpected token: "function"',
        "imagePullSecret=registry-creds",
        'existingSecret: "db-credentials"',
        "first_pass=compile",
        "price_per_token=0.000015",
        "private_key=/etc/ssl/private/server.key",
        "password=op://vault/db/password",
        "Rotated the password: 2026-03-04",
        "Reset password: OPS-4821 tracks it",
        "All tests pass (50/50), so pass `serialize=False`",
        "const token = jwt.sign({ userId }, key)",
        '<input type="password" class="form-control">',
        f"DB_PASSWORD={MARK}",
    ],
)
def test_prose_code_hashes_and_references_are_left_alone(text):
    assert redacted(text) == text


@pytest.mark.sqlite_only
def test_no_write_leaves_a_secret_in_the_file_or_its_wal(store, agent):
    leak = "DB_PASSWORD=fake-zzotter-4417"
    started = store.activity.recall.start_workflow(agent, leak, leak, source=leak)
    added = store.facts.add(agent, Draft(leak, entities=[leak, "DB"], tags=[leak], source=leak))
    edited = store.facts.edit(agent, add(store, agent, "x"), Edit(f"now {leak}", tags=[leak]))
    brief = Brief(started.session.id, "codex", leak, leak, upstream_task_id=leak)
    packet = store.handoffs.dispatch(agent, brief)
    store.graph.describe(agent, "DB", summary=leak)
    store.graph.alias(agent, "DB", f"db {leak}")

    for reply in (started, added, edited, packet):
        assert reply.notices == ["Redacted before storing: password or key assignment."]
    files = sorted(store.location.parent.glob(f"{store.location.name}*"))
    assert len(files) == 3
    assert not any(b"zzotter" in file.read_bytes() for file in files)


TWO_TEXTS = [f"The restore cost $40 with DB_PASSWORD={one}" for one in ("otter4417", "maple9023")]


def current(store, caller):
    return [fact.content for fact in store.facts.newest(caller)]


def test_texts_that_redaction_makes_equal_stay_two_facts(store, agent):
    one, other = (add(store, agent, text) for text in TWO_TEXTS)
    batch = store.facts.add_many(agent, list(map(Draft, TWO_TEXTS))).receipts
    edited = add(store, agent, "The restore is slow")
    store.facts.edit(agent, edited, Edit(TWO_TEXTS[0]))

    assert len({one, other, edited, *(receipt.id for receipt in batch)}) == 5
    assert store.review.curation.consolidate(agent, apply=True).merges == []
    assert current(store, agent) == [redacted(TWO_TEXTS[0])] * 5


def test_they_stay_two_in_an_import_and_a_merge_of_sources(store, agent, person, tmp_path):
    add(store, Caller("old"), TWO_TEXTS[0])
    imported(store, [{"type": "fact", "data": {"content": text}} for text in TWO_TEXTS], agent)
    store.upkeep.sources.merge(person, "old", "shop")
    assert len(current(store, agent)) == 3

    with Store(tmp_path / "other.sqlite") as other:
        add(other, agent, TWO_TEXTS[1])
        for _ in range(2):
            imported(other, exported(store))
        assert current(other, agent) == [redacted(TWO_TEXTS[0])] * 4


def test_a_page_leaves_no_hash_from_which_its_password_could_be_guessed(store, agent, tmp_path):
    (folder := tmp_path / "wiki").mkdir()
    page = "".join(f"## Decision {n}\n\n{text}\n\n" for n, text in enumerate(TWO_TEXTS))
    (folder / "Db.md").write_text(page)

    assert store.repo.wiki.ingest(agent, folder).facts_added == 2
    assert store.repo.wiki.ingest(agent, folder).facts_added == 0
    digests = [blake2b(one.encode(), digest_size=16).hexdigest() for one in (page, redacted(page))]
    assert [digest.encode() in exported(store) for digest in digests] == [False, True]


def test_they_stay_two_however_often_their_session_is_sent(store, agent):
    session = store.sessions.start(agent, "Restore").session
    for _ in range(2):
        store.team.server.add_context(agent, session.id, "packet", list(map(SharedFact, TWO_TEXTS)))
    assert current(store, agent).count(redacted(TWO_TEXTS[0])) == 2
