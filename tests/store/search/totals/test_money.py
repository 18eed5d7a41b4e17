from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.search.totals import display
from aidememo_store.search.totals.money import read_money
from aidememo_store.search.totals.values import Op
from tests.helpers.support import add


@pytest.fixture
def total(store, agent):
    def of(text):
        add(store, agent, text)
        return store.search.totals.run(agent, "*", Op.SUM_CURRENCY)

    return of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Renewal cost $5k", "USD 5,000.00"),
        ("a $1.2M contract", "USD 1,200,000.00"),
        ("Raised $5m", "USD 5,000,000.00"),
        ("Raised €3 million", "EUR 3,000,000.00"),
        ("A fine of 2.5k EUR", "EUR 2,500.00"),
        ("Paid 40 USD", "USD 40.00"),
        ("Paid 40 usd", "USD 40.00"),
        ("40 dollars", "USD 40.00"),
        ("Twenty-five euros", "EUR 25.00"),
        ("two thousand five hundred dollars", "USD 2,500.00"),
        ("EUR 75", "EUR 75.00"),
        ("SEK75.", "SEK 75.00"),
        ("40€", "EUR 40.00"),
        ("12,50 €", "EUR 12.50"),
        ("1\u202f200,50\u00a0€", "EUR 1,200.50"),
        ("Invoice €1.200,50", "EUR 1,200.50"),
        ("€1.200.000", "EUR 1,200,000.00"),
        ("₹1,25,000", "INR 125,000.00"),
        ("CHF 1'250", "CHF 1,250.00"),
        ("Credit of -$20", "USD -20.00"),
        ("Credit of $-20", "USD -20.00"),
        ("Credit of −20 EUR", "EUR -20.00"),
        ("Costs:\n- $20 for DNS\n- $30 for mail", "USD 50.00"),
        ("C$9", "CAD 9.00"),
        ("A$12", "AUD 12.00"),
        ("$40 CAD", "CAD 40.00"),
        ("CAD $40", "CAD 40.00"),
        ("AWS $40", "USD 40.00"),
        ("$40 AWS bill", "USD 40.00"),
        ("₩15,000", "KRW 15,000"),
        ("$0.10 and $0.20", "USD 0.30"),
        ("The call cost $0.0025", "USD 0.0025"),
        ("A fee of $.50", "USD 0.50"),
        ("Cost: $1.", "USD 1.00"),
        ("$5", "USD 5.00"),
        ("`redis` cost $1", "USD 1.00"),
        ("Paid $10 to 3 vendors", "USD 10.00"),
        ("$1,620.50, then EUR 75", "EUR 75.00 + USD 1,620.50"),
        ("40 USD 3 days ago", "USD 40.00"),
        ("USD 40 EUR 75", "EUR 75.00 + USD 40.00"),
        ("2026-03-04 EUR 75", "EUR 75.00"),
        ("On 2026-03-04 $40 went on backups", "USD 40.00"),
    ],
)
def test_amounts(total, text, expected):
    result = total(text)
    assert (result.headline, result.ambiguous) == (f"{expected} from 1 fact", [])


@pytest.mark.parametrize(
    "text",
    [
        "awk '{print $1}'",
        "export $PATH",
        'cp "$1" "$2"',
        "Run `kill $3` first",
        "SELECT * FROM t WHERE id = $1 AND kind = $12",
        "INSERT INTO t VALUES ($8, $9, $10, $11)",
        "sleep 5 $DELAY",
        "HTTP 500 and RFC 3339 and CVE-2026-1234",
        "500 GET requests on 8 CPU",
        "5M rows",
        "hash $2b$12$abcdef",
    ],
)
def test_no_money(total, text):
    result = total(text)
    assert (result.totals, result.ambiguous) == ([], [])


@pytest.mark.parametrize(
    ("text", "matched", "reason"),
    [
        ("Quoted $10-$20", "$10-$20", "range"),
        ("Quoted $10-20", "$10-20", "range"),
        ("Quoted 10–20 EUR", "10–20 EUR", "range"),
        ("Rose from $10 to $20", "$10 to $20", "range"),
        ("between $10 and $20", "$10 and $20", "range"),
        ("between 10 and 20 dollars", "10 and 20 dollars", "range"),
        ("It is $40/month", "$40", "rate"),
        ("$5 per seat", "$5", "rate"),
        ("about $40 a month", "$40", "rate"),
        ("Keep it under $500", "$500", "bound"),
        ("Invoice €1.200", "€1.200", "no single reading"),
        ("Invoice 1 200 €", "200 €", "no single reading"),
        ("The script takes $1 as the host", "$1", "argument"),
        ("Invoice 3 EUR 75", "3 EUR 75", "between two numbers"),
        ("Upgrade to PHP 8.3", "PHP 8.3", "may not mean"),
        ("It weighs 5 pounds", "5 pounds", "no certain currency"),
        ("$" + "9" * 40, "$" + "9" * 40, "no single reading"),
    ],
)
def test_ambiguous(total, text, matched, reason):
    result = total(text)
    [item] = result.ambiguous
    assert (result.totals, item.text, item.counted) == ([], matched, False)
    assert reason in item.reason


CENTS = st.integers(0, 10**12).map(lambda cents: Decimal(cents).scaleb(-2))


@given(CENTS, st.sampled_from(["en_US", "de_DE", "de_CH", "fr_FR", "en_IN"]))
def test_every_locale_reads_back(value, locale):
    [reading] = read_money(f"Paid €{format_decimal(value, '#,##0.00', locale=locale)} for it")
    assert (reading.value, reading.doubt) == (value, "")


@given(CENTS, st.sampled_from([1, -1]), st.sampled_from(["USD", "EUR", "JPY"]))
def test_what_is_shown_reads_back(value, sign, unit):
    [reading] = read_money(display.amount(value * sign, unit))
    assert (reading.value, reading.unit, reading.doubt) == (value * sign, unit, "")
