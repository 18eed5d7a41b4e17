"""The English that finding a changed value relies on, beside curation's lexicon."""

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, stem
from aidememo_store.review.curation import lexicon


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def _groups(text: str) -> dict[str, str]:
    """The stem of each word of a group, and that of the group's first."""
    groups = [[stem(word) for word in group.split()] for group in text.split(",")]
    return {word: group[0] for group in groups for word in group}


AUXILIARIES = _words("is are be been was were has have do does did must should can may will shall")
ARTICLES = _words("a an the our its their my your all any each every this that these those")
PREPOSITIONS = _words(
    """in on at to from with by via as for of through under into onto over behind inside within
    after before per against using across between up than"""
)
CONDITIONS = _words("if when whenever while unless during until except once where")
FILLERS = (STOP_WORDS | ARTICLES) | _words(
    """always only still currently please us again already actually around roughly approximately
    exactly most least more back out down instead both either going forward time times"""
)

CHANGE_ADVERBS = _words("now anymore longer henceforth nowadays")
CHANGE_VERBS = _stems(
    """move switch change migrate raise lower bump increase decrease reduce upgrade downgrade update
    rename replace swap extend shorten cut double halve relocate revert become reschedule shift
    tighten relax transfer standardize standardise"""
)
ADDING = _words("also too additionally another additional second extra")
"""Words by which a value joins the earlier one."""

CHOOSING_VERBS = _stems("use prefer choose pick adopt decide agree default target pin")
"""Their object is the value, as in "use Redis"."""
PLACING_VERBS = _stems(
    """store keep live run go deploy host write send put save publish serve listen point locate sit
    set build manage handle own maintain lead ship push upload route name call base back stay
    configure define schedule happen start hold get make take"""
)
"""What follows their preposition is the value, as in "store it in Redis"."""
LIMITING_VERBS = _stems("limit cap allow exceed last wait expire retain require need time")
LISTING_VERBS = _stems(
    """support depend include contain accept expose import export provide offer emit add fix cover
    integrate consume subscribe talk connect call read handle know like love enjoy mention work"""
)
"""Many of their objects can be true at once."""
LIGHT_VERBS = CHANGE_VERBS | CHOOSING_VERBS | PLACING_VERBS | LIMITING_VERBS
VERBS = LIGHT_VERBS | LISTING_VERBS
OWNING_VERBS = _stems("own maintain lead manage")
PAST = _words("was were did had took ran went got saw found broke hit came spent said told met")
OCCASIONS = _words("yesterday today tonight ago measured observed")

SETTINGS = _stems(
    """port size timeout limit version count level ttl interval threshold default maximum minimum
    length depth quota budget retention period window value number format name owner lead host
    region branch path directory url address endpoint mode schedule"""
)
"""Nouns that have one value at a time."""

SYNONYMS = _groups(
    """maximum max, minimum min, database db, config configuration, production prod, repo
    repository, development dev, directory folder dir, postgres postgresql, kubernetes k8s, app
    application, auth authentication, docs documentation, environment env, require need mandatory,
    retry attempt, delete remove purge"""
)
AFFIRMING = _stems("enable allow permit true turn ok okay fine")
DENYING = _stems("disable forbid ban prohibit disallow deny off false stop")
CONTRASTS = _groups(
    """production staging development local test ci qa sandbox preview canary, minimum maximum,
    read write, upload download, request response, input output, client server, frontend backend,
    inbound outbound, primary replica secondary, linux macos windows android ios, soft hard,
    free paid, internal external, start end, access refresh, unit integration e2e"""
)
"""Words that tell one subject from its sibling."""
OPPOSITES = {
    frozenset(map(stem, pair))
    for pair in lexicon.OPPOSITES
    + [
        pair.split()
        for pair in """manual automatic, manually automatically, sync async, mutable immutable,
        stateful stateless, blocking advisory, lazy eager, lazily eagerly, static dynamic,
        statically dynamically, uppercase lowercase, serial parallel, sequentially parallel,
        serially parallel, read-only writable, hidden visible""".split(",")  # noqa: SIM905
    ]
}
RIVALS = _groups(
    """postgres mysql mariadb sqlite mongodb dynamodb cassandra oracle cockroachdb, redis memcached
    valkey, kafka rabbitmq sqs nats pulsar, npm yarn pnpm bun, pip poetry uv pipenv conda, python
    rust java kotlin ruby typescript javascript golang scala php swift, react vue angular svelte,
    webpack vite rollup esbuild parcel, jest vitest mocha, pytest unittest, playwright cypress
    selenium, black ruff flake8 pylint, eslint biome, maven gradle bazel, aws gcp azure heroku,
    jenkins circleci buildkite travis, github gitlab bitbucket, nginx apache caddy haproxy envoy
    traefik, json yaml toml xml csv protobuf avro parquet msgpack, rest grpc graphql soap, gzip zstd
    brotli lz4 snappy, bcrypt argon2 argon2id scrypt pbkdf2, openssl rustls native-tls boringssl,
    ubuntu debian alpine fedora, terraform pulumi cloudformation, django flask fastapi, tabs spaces,
    debug info warn warning trace, main master trunk develop, squash rebase, mit apache-2.0 gpl bsd,
    snake_case camelcase kebab-case pascalcase, dark light, red green blue yellow orange purple"""
)
"""Choices of which one is usually taken."""
