"""The English that finding a changed value relies on, beside curation's lexicon."""

import re
from collections.abc import Callable
from functools import lru_cache

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, stem
from aidememo_store.review.curation import lexicon


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DERIVED = re.compile(r"(?<=[a-z]{4})(?:eri|er|ment|ship)$")


def _base(word: str) -> str:
    """A stem that "lint" shares with "linter", and "agree" with "agreement"."""
    stemmed = stem(word)
    shorter = _DERIVED.sub("", stemmed)
    # A server is not all that serves.
    return stemmed if stemmed in (shorter, "server") else stem(shorter)


def _groups(text: str, key: Callable[[str], str]) -> dict[str, str]:
    """Each word of a group, and the group's first."""
    groups = [[key(word) for word in group.split()] for group in text.split(",")]
    return {word: group[0] for group in groups for word in group}


_SYNONYMS = _groups(
    """maximum max most ceiling, minimum min least floor, database db, config configuration,
    production prod, repo repository, development dev, directory folder dir, postgres postgresql,
    kubernetes k8s, app application, auth authentication, docs documentation, environment env,
    require need mandatory, retry attempt, store storage, own owner ownership, limit cap, retain
    retention, deliver delivery, expire expiry ttl lifetime, delete purge prune, start begin, big
    large, length long, width wide, height tall, lazy lazily, ask prompt, fail failure, user
    customer""",
    _base,
)


@lru_cache(maxsize=8192)
def root(word: str) -> str:
    """A lower-case word's stem, which its synonyms share."""
    return _SYNONYMS.get(stemmed := _base(word), stemmed)


def is_past(word: str) -> bool:
    """Whether a word has the form of a verb's past tense."""
    return word in _PAST or (word.endswith("ed") and not word.endswith(("eed", "embed")))


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


MODALS = _words("must should can may will shall do does did could would might")
COPULAS = _words("is are be been was were : =")
AUXILIARIES = MODALS | COPULAS | _words("has have had")
ARTICLES = _words("a an the our its their my your his her all any each every this these those")
PRONOUNS = _words("we i you it they")
PREPOSITIONS = _words(
    """in on at to from with by via as for through under into onto over behind inside within after
    before per against using across between without above below outside"""
)
RELATIONS = {
    word: group.split()[0]
    for group in ("in on at into under inside to", "with by via through using over", "as", "from")
    for word in group.split()
}
"""Prepositions that can stand for one another."""
SCOPES = _words("for per after before between across")
"""What follows them says where a value holds."""
COMPARING = _words("after over above under below than")
CONDITIONS = _words("if when whenever while unless during until except where")
OPENERS = CONDITIONS | PREPOSITIONS
CHANGE_ADVERBS = _words("now anymore henceforth nowadays")
ADVERBS = CHANGE_ADVERBS | _words(
    "always never not no longer only also still currently just please"
)
FILLERS = (STOP_WORDS | ARTICLES | ADVERBS) | _words(
    """us again already actually around roughly approximately exactly more back out up down both
    morning evening afternoon going forward times itself ever yet fully directly"""
)
RETIRING = _words("instead rather replacing replaces previously formerly")
"""What follows them is the value that no longer holds."""
ADDING = _words("also too additionally another additional extra well alongside fallback")
OCCASIONS = _words("yesterday today tonight ago observed sometimes q1 q2 q3 q4")
TENTATIVE = _words("? might maybe perhaps could todo proposal proposed consider considering")
_PAST = _words("was were did had took ran went got saw found broke hit came spent said made met")
PARTICIPLES = _words(
    """built rebuilt kept sent written held run set done made drawn taken shown cut put read given
    caught chosen driven paid found bound split shut thrown"""
)
CHOSEN = _words("the our what required needed")
"""After a version they make it a choice, as in "Java 21 is required"."""
LABELS = (lexicon.LABELS - {"node", "version", "release"}) | _words(
    "note fact lesson tip entry number part partition batch attempt line task example"
)
ONE_OF_MANY = _words("can may available compatible")
FOREIGN = _words(
    """der das und ist nicht wird auf mit für ein eine le la les des du est sont une dans sur pour
    el los las es en del una para por il della di che não é em uma het een van och är jest się"""
)

CHANGE_VERBS = _roots(
    """move switch change migrate raise lower bump increase decrease reduce upgrade downgrade update
    rename replace swap extend shorten lengthen cut double halve relocate revert become reschedule
    shift tighten relax transfer rewrite convert postpone shrink grow widen"""
)
CHOOSING_VERBS = _roots("use prefer choose pick adopt decide agree default pin standardize set")
"""Their object is the value, as in "use Redis"."""
PLACING_VERBS = _roots(
    """store keep live run go deploy host write send put save publish serve listen point locate sit
    build manage handle own maintain lead ship push upload route name call base back stay configure
    define schedule happen hold post supply deliver fetch get make come do done land track record
    power target bind log"""
)
"""What follows their preposition is the value, as in "store it in Redis"."""
PUTTING_VERBS = _roots("set pin store keep put send push save write deploy host run limit")
COUNTING_VERBS = _words("retry use keep allow wait require show return prefer set start give")
DESTINATIONS = _words("to in on at into from as under")
REPLACING_VERBS = _roots("replace rename swap")
LIGHT_VERBS = CHANGE_VERBS | CHOOSING_VERBS | PLACING_VERBS | _roots("limit require have give")
"""Verbs that paraphrase one another."""
LISTING_VERBS = _roots(
    """support depend include contain accept expose import export provide offer emit cover allow
    integrate consume subscribe talk connect call read know like love enjoy mention work have
    require check validate test fail understand install show list block ignore watch crash conflict
    comply"""
)
"""Many of their objects can be true at once."""
REPORTING_VERBS = _roots("add fix remove create implement")
"""As a sentence's first word they report a piece of work."""
VERBS = (LIGHT_VERBS | LISTING_VERBS | REPORTING_VERBS) | _roots(
    """start end stop last take expire retain wait retry return fire print open refresh rotate scale
    sync poll sign encrypt compress cache delete generate enable disable turn drop remove reject ask
    follow review trigger render parse load fetch time format indent skip avoid throw exit cost"""
)
PEOPLE_VERBS = _roots("own maintain lead")
OWNING_VERBS = PEOPLE_VERBS | _roots("manage handle power orchestrate host serve")
"""Their subject may be the value, as in "Dana owns billing"."""
AFFIRMING = _words(
    """enable enables enabled allow allows allowed accept accepts accepted permits permitted true
    turned ok okay fine"""
)
DENYING = _words(
    """disable disables disabled forbid forbids forbidden ban banned prohibited disallowed denied
    false stop stopped optional revoked rejects rejected unsupported skips excludes excluded blocked
    hidden refuses refused"""
)
NEGATING = (lexicon.NEGATIONS | DENYING | {"nobody"}) - {"without", "unless"}
REMOVING = _words("removed dropped retired abandoned decommissioned")

SETTINGS = _roots(
    """port size timeout limit version count level interval threshold default maximum minimum length
    depth quota budget retain period window value number format name own lead host region branch
    path directory url address mode schedule expire deadline rate duration frequency delay factor
    strategy policy algorithm engine backend provider framework language library license theme
    encoding timezone location style method contact manager tool target channel domain prefix
    endpoint model broker runner linter formatter scheduler driver runtime orm protocol type"""
)
"""Nouns that have one value at a time."""
VAGUE = SETTINGS | _roots(
    """new app service job command range feature other project repo code file use run time user
    setting"""
)
"""A paraphrase may add them or leave them out."""
WHOLES = _roots("project repo app codebase backend frontend service team system stack user")
"""They use many things at once."""
TEAMS = _roots("team group squad")
CONTRASTS = _groups(
    """production staging development local test ci qa sandbox preview canary, minimum maximum, read
    write connect idle, upload download, request response, input output, client server, frontend
    backend, inbound outbound, primary replica secondary, soft hard, free paid, over under above
    below, linux macos windows android ios, internal external, start end open close, before after,
    access refresh, unit integration e2e, memory disk cpu, mobile desktop web, success failure
    error, short length, small big""",
    root,
)
"""Words that tell one subject from its sibling."""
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
    debug info warn trace, main master trunk develop, squash rebase, stdout stderr, tcp udp, docker
    podman, vim emacs vscode, snake_case camelcase kebab-case pascalcase, dark light, red green blue
    yellow orange purple""",
    root,
)
"""Choices of which one is usually taken."""
OPPOSITES = _groups(
    """manual automatic hand, sync async, stateful stateless, blocking advisory, lazy eager, static
    dynamic, uppercase lowercase, serial parallel sequential concurrent, read-only writable, ignore
    respect honor, left right, top bottom, absolute relative, optimistic pessimistic, single
    double""",
    root,
)
