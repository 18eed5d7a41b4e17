"""The words by which names and values are judged."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# In a name, after the word that makes it sensitive.
STAGES = _words(
    """prod production prd staging stage stg dev development test testing qa uat local live sandbox
    old new current previous primary secondary backup default admin root v value val data base b
    hex raw plain plaintext string str eu us ro rw ci"""
)
"""`DB_PASSWORD_PROD` is still the password."""
ATTRIBUTES = _words(
    """name names file filename path dir url uri endpoint id ids arn ref type kind field header
    param env var prefix suffix pattern regex format length len size count limit ttl timeout expiry
    expires expiration age policy method mode algorithm alg hash hashed hasher digest checksum
    fingerprint version label hint prompt placeholder message msg error help text title template
    class provider store source location encoding encryption rotation usage budget index at by
    user username alias pub public address form view input validator validators serializer"""
)
"""`PASSWORD_FILE` says something about the password."""

# In a name, just before that word.
KEYS_THAT_UNLOCK = _words(
    """api access account secret private priv signing encryption master auth license licence app
    application client subscription service admin deploy shared preshared hmac unseal consumer
    session webhook integration write aes jwt crypto recovery"""
)
OPEN = _words(
    """public pub publishable site host gpg pgp cache primary foreign partition sort row hash range
    routing shard object s idempotency dedup dedupe lock unique lookup map index issue project
    storage message correlation request page next continuation cursor sync pagination cancellation
    existing pull tls pad eos bos unk sep cls mask stop start end per design hashed commit kms"""
)
"""A `cache_key`, a `page_token` or an `imagePullSecret` gives access to nothing."""
NOT_PASSWORDS = _words(
    """by com sur over under tres encom first second third last next single multi one two final
    render shadow forward backward compiler proxy fastcgi uwsgi grpc must should will to tests all
    low high band ask sshask"""
)
"""Before `pass`."""

# In a value.
PLACEHOLDERS = _words(
    "your here placeholder redacted filtered masked hidden omitted replace insert todo tbd"
)
OF_CREDENTIALS = _words(
    """password passwd passphrase pass pwd pw secret secrets token tokens key keys apikey cred creds
    credential credentials auth cert tls hash hashed"""
)
"""A value with one of these among its words is more likely the name of a secret than one."""
ORDINARY = _words(
    """a an the is are was be not no yes of to in on for from with and or if it this that as at by
    must may can do does use see ask set get enter same true false none null nil undefined empty
    blank unset unknown missing required optional invalid valid wrong incorrect correctly expired
    enabled disabled default auto always never prompt stdin manual random generated rotated changed
    unchanged reset stored encrypted hashed provided given supplied needed ignored failed passed
    string text bytes bool boolean char varchar object number integer int str any value values data
    input result args kwargs self await async lambda function return yield new const write read
    inherit include omit files compat only also then when where which please field type name user
    username email login plain plaintext done okay weak strong short long works error vault
    changeme example dummy sample"""
)
"""What stands after `password:` in code and prose."""
TECHNICAL = re.compile(
    r"""(?<![a-z0-9])(?:
        (?:sha3?|md|aes|rsa|ed|x|hs|rs|es|ps|utf|base|pkcs|pbkdf|oauth|tlsv?|sslv?|https?|ipv|fido
          |scram-sha|u?int|float|amd|arm|win|iso|rfc|cve|secp|p|v|s|ec|log|wpa|ntlmv|saml|chacha|poly)
        [-_\#]?\d{1,5}(?:\.\d)?(?:[rk]1)?
        |argon2(?:id?|d)?|[2m]fa|k8s|i18n|1password|auth0|bcrypt|scrypt|e2e
    )(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
"""Terms that mix letters and digits."""
