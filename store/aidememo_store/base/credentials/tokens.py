"""Finds the credentials that their own shape gives away."""

import re
from collections.abc import Iterator

from aidememo_store.base.credentials.values import JUDGED, is_random

_PREFIXED = re.compile(
    r"""(?: (?<![A-Za-z0-9]) | (?<=%[0-9A-Fa-f]{2}) | (?<=\\u00[0-9a-f]{2}) | (?<=\\x[0-9a-f]{2})
          | (?<=/bot) )
    (?:
        (?P<prefix>
          # Code hosts, registries and CI
            gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt|cbt|oas|soat|agent)- | AT[AC]TT3 | ATBB
          | npm_ | pypi-Ag | rubygems_ | dckr_[op]at_ | AKCp | cmVmdGtu | bkua_ | CCIPAT_ | sq[upa]_
          # Clouds and databases
          | AIza | ya29\. | GOCSPX- | 1//0 | do[por]_v1_ | HRKU- | nfp_ | fo1_ | fm2_ | rnd_ | pul-
          | \w{14}\.atlasv1\. | tskey- | sbp_ | sb_secret_ | dapi | pscale_(?:pw|tkn|oauth)_
          # Secret stores
          | hv[sbr]\. | [sb]\.(?=[A-Za-z0-9]{24}\b) | dp\.(?:st|pt|sa|ct)\.(?:[a-z_-]{1,20}\.)?
          | ops_eyJ | AGE-SECRET-KEY-
          # Models
          | sk-|sk_(?!live_|test_|prod_) | hf_ | gsk_ | xai- | r8_ | pplx- | nvapi-
          | tvly- | lsv2_(?:pt|sk)_ | pcsk_
          # Payments, messages and monitoring
          | [sr]k_(?:live|test|prod)_ | whsec_ | shp(?:at|ss|ca|pa)_ | sq0(?:atp|csp)- | xapp-
          | xox[abeprs][-.] | SG\.[\w-]{22}\. | xkeysib- | re_\w{8}_ | key-(?=[0-9a-f]{32}\b)
          | \d{8,10}:AA | EAA(?=\w{80}) | gl(?:sa|c)_ | NR(?:AK|II|AA)- | phx_
          # Other tools
          | lin_(?:api|oauth)_ | ntn_ | secret_ | PMAK- | figd_ | pat-(?:na|eu)1-
        )
        (?P<body>[\w-]{16,}+(?:(?:[+/]|\.(?=[\w-]{16}))[\w-]++)*+=*+)
      | sntry[su]_[\w+/=]{60,}+
      | SK[0-9a-f]{32}\b
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | (?<![_-])eyJ[\w-]{8,}+\.(?:eyJ[\w-]{8,}+\.[\w-]*+|[\w-]*+(?:\.[\w-]{8,}+){3})
    )""",
    re.VERBOSE | re.ASCII,
)
# These also begin ordinary words and names, so more of what follows must be random.
_COMMON = "sk_", "secret_", "dapi", "rnd_", "pul-", "npm_", "hf_", "s.", "b."
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,50}-----|(?:\s++[A-Za-z0-9+/=]{16,})+)"
    # The same in base64, as Kubernetes holds it: "-----BEGIN", then "PRIVATE" at any offset.
    r"|LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,14}(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF)[A-Za-z0-9+/]++=*+"
)


def prefixed_tokens(text: str) -> Iterator[tuple[int, int]]:
    for found in _PREFIXED.finditer(text):
        if (body := found["body"]) is None or _is_token(found["prefix"], body[:JUDGED]):
            yield found.span()


def private_keys(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _PRIVATE_KEY.finditer(text))


def _is_token(prefix: str, body: str) -> bool:
    if "xxxxxx" in body.lower():
        return False
    if prefix in _COMMON:
        return re.match(r"[A-Za-z0-9]{24}", body) is not None and is_random(body)
    is_mixed = all(re.search(kind, body) for kind in (r"\d", "[a-z]", "[A-Z]"))
    is_unbroken = re.search(r"[A-Za-z0-9]{16}", body) is not None
    return is_unbroken or is_random(body) or (is_mixed and prefix != "sk-")
