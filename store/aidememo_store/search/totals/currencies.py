"""The signs, codes and names by which a currency is written."""

from functools import cache

from babel.core import get_global

# The contract reads a bare $ as US dollars and a bare ¥ as yen.
SIGNS = {
    "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "￥": "JPY", "₩": "KRW", "₹": "INR",
    "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "₴": "UAH", "₦": "NGN", "฿": "THB",
    "₱": "PHP", "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD",
    "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "R$": "BRL", "MX$": "MXN", "NT$": "TWD",
    "CN¥": "CNY",
}  # fmt: skip
NAMES = {
    "dollar": "USD", "us dollar": "USD", "buck": "USD", "usd": "USD",
    "canadian dollar": "CAD", "australian dollar": "AUD", "swiss franc": "CHF",
    "euro": "EUR", "eur": "EUR", "gbp": "GBP", "pounds sterling": "GBP", "quid": "GBP",
    "yen": "JPY", "yuan": "CNY", "rupee": "INR",
}  # fmt: skip
UNCLEAR_NAMES = ("pound", "cent", "franc", "peso")
"""A weight, or the money of several countries."""
ALSO_WORDS = frozenset(
    """ALL AMD BAM BOB BSD CUP CVE DOP GEL GIP MAD MOP PEN PHP RON RSD SOS SSP TMT TOP TRY
    XCD""".split()  # noqa: SIM905
)
"""Codes that an engineer more often means as something else: PHP 8, CVE 2026, TOP 10."""


@cache
def codes() -> frozenset[str]:
    """The ISO codes of the money that is legal tender somewhere."""
    return frozenset(
        code
        for history in get_global("territory_currencies").values()
        for code, _, withdrawn, tender in history
        if tender and withdrawn is None
    )
