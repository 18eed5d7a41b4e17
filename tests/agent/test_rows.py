from aidememo_agent import Memory

ROWS = [
    {"fact_id": "1", "entity_names": ["Redis", "DNS"], "source_id": "shop"},
    {"id": "1", "entities": ["Redis"], "source_id": "blog"},
    {"content": "loose"},
]


def test_a_hit_overlays_its_batchs_keys():
    batches = [{"query": "q", "rank": 0, "found": [{"rank": 1}]}, {"query": "empty"}]
    assert Memory.flatten_hits(batches, hit_key="found") == [{"query": "q", "rank": 1}]


def test_the_first_row_of_each_fact_is_kept():
    assert Memory.dedupe_by_fact([*ROWS, {}, {}]) == [ROWS[0], ROWS[2], {}, {}]


def test_rows_filter_by_source():
    assert Memory.filter_by_source(ROWS, "blog") == [ROWS[1]]


def test_a_row_is_under_each_of_its_entities():
    assert Memory.group_by_entity(ROWS) == {
        "Redis": ROWS[:2],
        "DNS": ROWS[:1],
        "(no entity)": ROWS[2:],
    }


def test_coverage_counts_rows_and_gaps():
    assert Memory.coverage_by(ROWS, "source_id") == {
        "keys": ["source_id"],
        "total": 3,
        "missing": 1,
        "groups": [{"source_id": name, "count": 1} for name in ("", "blog", "shop")],
    }
