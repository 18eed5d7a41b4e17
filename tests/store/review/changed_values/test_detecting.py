import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.review.changed_values.detecting import changed_value, readings
from aidememo_store.review.changed_values.values import LONGEST_STATEMENT
from aidememo_store.review.changed_values.weights import WEIGHTS
from aidememo_store.review.curation.values import Difference
from tests.benchmarks import changed_values as benchmark

CHANGES = {
    Difference.NUMBER: """
        The orders database port is 5432 | We moved the orders database to port 6543
        Keep the pool size default at 8 | Raise the pool size default to 16
        The request timeout is 8000 ms | The request timeout is 5000
        Decision: the TTL is 30 minutes | Decision: the TTL is 2 hours because logins were lost
        The pool size is 8 | The pool size is 16 (see the load test). Ask before changing it.
        The port is 5432 | The port was 5432. It is now 6543.
        The project uses Python 3.11 | The project uses Python 3.12
        Raised the pool size to 16 | Raised the pool size to 32
        The pool size is 8 because the database allows few connections | The pool size is 16
        The pool size is 8 | The pool size is now 16 instead of 8
        We poll the queue every 5 minutes | We poll the queue at 60 s intervals
        We release on Tuesdays | We release on Thursdays
        Accounts are blocked after 3 attempts | Accounts are blocked after five attempts""",
    Difference.UNIT: "The debounce delay is 200 ms | The debounce delay is 200 seconds",
    Difference.NAME: """
        The HTTP client uses native-tls | The HTTP client uses rustls
        Use native-tls for the sync client | Switch the sync client to rustls
        The client uses native-tls | Use rustls instead of native-tls in the client
        The client uses native-tls | Replace native-tls with rustls in the client
        We use Mocha for testing | We switched from Mocha to Vitest
        Alice owns the billing service | Bob owns the billing service""",
    Difference.NEGATION: """
        The client never reconnects | The client now reconnects
        The client never reconnects | The client now reconnects automatically with backoff
        Telemetry is enabled by default | Telemetry is off by default
        We use Redis for caching | We stopped using Redis for caching""",
    Difference.OPPOSITE: "The assets bucket is public | The assets bucket is private",
}

LOOK_ALIKES = {
    "sibling": """
        The orders database port is 5432 | The billing database port is 6543
        The orders port is 5432 | The billing port is 6543 because the old one was already taken
        Service A listens on port 8000 | Service B listens on port 8001
        The timeout is 30 seconds in staging | The timeout is 10 seconds in production
        Alice owns the billing service | Alice owns the search service""",
    "attribute": """
        The minimum pool size is 2 | The maximum pool size is 20
        The read timeout is 5 seconds | The write timeout is 10 seconds""",
    "series": """
        Step 1 | Step 2
        Cache one | Cache two
        Fact 1 | Fact 2
        Redis note 3 | Redis note 4
        Build 41 failed | Build 42 failed
        Progress: 3 of 10 files done | Progress: 4 of 10 files done
        The test suite took 40 seconds | The test suite took 55 seconds""",
    "restated": """
        The timeout is 60 seconds | The timeout is 1 minute
        Telemetry is disabled | Telemetry is not enabled
        A payload is at most 51 bytes | Never put more than 51 bytes in a payload
        The pool size is 16 | We raised the pool size from 8 to 16""",
    "detail": """
        The project uses Python 3 | The project uses Python 3.12
        The worker retries failed jobs | The worker retries failed jobs 3 times""",
    "list": """
        The exporter supports CSV | The exporter supports JSON
        The backend uses FastAPI | The backend uses Redis
        Never commit secrets | Never commit build output""",
    "condition": """
        Return 404 when the user is missing | Return 403 when the user is blocked
        Use mocks in unit tests | Never use mocks in integration tests""",
    "tentative": """
        The timeout is 30 seconds | Should we raise the timeout to 60 seconds?
        We use Redis for caching | TODO: switch caching to Memcached""",
    "another language": """
        Der Dienst A lauscht auf Port 80 | Der Dienst B lauscht auf Port 81
        Schritt 1 fertig | Schritt 2 fertig
        Backend usa Redis | Backend no usa Kafka
        Сервис заказов слушает порт 80 | Сервис оплаты слушает порт 81
        注文サービスのポートは 80 | 決済サービスのポートは 81""",
}

# Enough of the words that the rules act on to reach their corners.
WORDS = """the a is are was not never no longer use moved replaced from to with without instead of
    and , : . ? ( ) ` if 1 2.0 v3 ms every twice May Monday 9:30 port Redis it get now re"""
SENTENCES = st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join)


def cases(groups):
    return [
        (kind, *line.strip().split(" | "))
        for kind, lines in groups.items()
        for line in lines.strip().splitlines()
    ]


@pytest.mark.parametrize(("difference", "older", "newer"), cases(CHANGES))
def test_a_changed_value_is_found(difference, older, newer):
    assert changed_value(older, newer) is difference


@pytest.mark.parametrize(("kind", "older", "newer"), cases(LOOK_ALIKES))
def test_a_look_alike_is_left_alone(kind, older, newer):
    assert changed_value(older, newer) is None


def test_a_long_text_is_not_compared():
    older, newer = "The pool size is 8. ", "The pool size is 16. "
    assert changed_value(older, newer.ljust(LONGEST_STATEMENT, "x"))
    assert changed_value(older, newer.ljust(LONGEST_STATEMENT + 1, "x")) is None


@given(SENTENCES | st.text(), SENTENCES | st.text())
def test_any_texts_can_be_compared_and_none_changes_itself(one, other):
    assert all(signs.keys() <= WEIGHTS.keys() for _, signs in readings(one, other))
    assert changed_value(one, one) is None


@pytest.mark.parametrize("name", benchmark.TUNING)
def test_the_model_labelled_pairs_keep_their_scores(name):
    found, false = benchmark.rates(benchmark.labelled(benchmark.FOLDER / f"{name}.tsv"))
    assert found >= 0.75
    assert false <= 0.07
