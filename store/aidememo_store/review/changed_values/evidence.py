"""Lists the signs for and against one value having replaced another. `weights` weighs them."""

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.claims import Term
from aidememo_store.review.changed_values.comparison import Comparison, Side
from aidememo_store.review.curation.values import Difference

Evidence = dict[str, float]

_MEANS = {"with", "by", "via", "through", "using", "as"}
_SETTING_VERBS = english.CHANGE_VERBS | english.CHOOSING_VERBS
_NEUTRAL_VERBS = _SETTING_VERBS | {"", "be", "have"}
_ATTRIBUTES = english.SETTINGS - {english.root(word) for word in ("maximum", "limit")}
_DESCRIBING = ("ed", "ing", "ly", "ive", "able", "ible", "ful", "ous", "al", "less")


def evidence(pair: Comparison) -> Evidence | None:
    """How much there is of each sign, or None if the value cannot have changed."""
    if not pair.shared or pair.is_of_siblings():
        return None
    if pair.difference is Difference.NEGATION:
        of_value = _of_negation(pair)
    elif {"with", "without"} <= pair.old.claim.words ^ pair.new.claim.words:
        return None
    elif pair.difference in (Difference.NUMBER, Difference.UNIT):
        of_value = _of_amounts(pair.old, pair.new)
    elif not _are_values(pair):
        return None
    elif pair.difference is Difference.OPPOSITE:
        of_value = {"opposite": 1}
    else:
        of_value = _of_place(pair.old, pair.new) | _of_names(pair.old, pair.new)
    return _of_subject(pair) | of_value if of_value else None


def _of_subject(pair: Comparison) -> Evidence:
    """The signs that both claims are about one thing."""
    old, new, shared = pair.old, pair.new, pair.shared
    sides, telling = (old, new), old.telling + new.telling
    roles = {(term.key, term.role) for term in new.claim.terms}
    # Siblings tend to be told in the same way, so there a small difference counts for more.
    is_parallel = old.claim.verb == new.claim.verb and all((t.key, t.role) in roles for t in shared)
    subject = [term for term in old.claim.terms if term.role == "subject" and term not in old.value]
    qualifies = any(where == "before" for side in sides for where, _ in side.slots(side.telling))
    has_scope = any(
        term.key in english.CONTRASTS or (term.role in ("for", "in", "on") and term.is_name)
        for term in telling
    )
    adds_to_subject = any(term.role == "subject" for term in telling)
    is_narrower = is_parallel and (qualifies or has_scope or adds_to_subject)
    return {
        "any pair": 1,
        "shared words": min(len(shared), 4),
        "share of words": len(shared) / (len(shared) + len(old.telling)),
        "subject is repeated": bool(subject) and all(term in shared for term in subject),
        "nothing else differs": not telling,
        "tells of a change": new.claim.tells_change,
        "names the old value": pair.names_old_value,
        "names another old value": bool(new.claim.retired) and not pair.names_old_value,
        "vague words": sum(term.key in english.VAGUE for term in old.rest + new.rest),
        "words only in the older": len(old.telling),
        "words only in the newer": len(new.telling),
        "words differ on both sides": min(len(old.telling), len(new.telling)),
        "one has its own verb": "verb" in old.roles | new.roles,
        "one has a condition": "condition" in old.roles | new.roles,
        "one has a qualifier": qualifies,
        "one has a scope": has_scope,
        "one subject says more": adds_to_subject,
        "subjects differ": all(not side.roles.isdisjoint(("subject", "for")) for side in sides),
        "verbs differ": "verb" in old.roles & new.roles,
        "settings differ": all(any(t.key in _ATTRIBUTES for t in s.rest) for s in sides),
        "other names differ": all(any(term.is_name for term in side.rest) for side in sides),
        "other amounts differ": all(any(term.amount for term in side.rest) for side in sides),
        "same slot differs": not old.slots(old.rest).isdisjoint(new.slots(new.rest)),
        "parallel in every word": is_parallel and not old.rest + new.rest,
        "parallel with other words": is_parallel and bool(old.telling and new.telling),
        "parallel but narrower": is_narrower,
        "only narrower": is_narrower and not (old.rest and new.rest) and not new.claim.tells_change,
    }


def _of_negation(pair: Comparison) -> Evidence:
    denying, affirming = (pair.old, pair.new) if pair.old.claim.is_negated else (pair.new, pair.old)
    is_agreed = any(term.key in affirming.claim.retired for term in denying.telling)
    # "Cannot sign in without it" affirms it.
    is_double = (
        denying.claim.is_negated and "without" in denying.claim.words - affirming.claim.words
    )
    if is_agreed or is_double or not (pair.shares_noun or pair.shared[1:]):
        return {}
    is_same_verb = denying.claim.verb == affirming.claim.verb
    return {
        "negation": 1,
        "now the other way": pair.new.claim.tells_change and is_same_verb and not denying.telling,
        "denies something else": len(denying.telling),
        "affirms more": len(affirming.telling),
        "words only in the older": 0,
        "words only in the newer": 0,
    }


def _of_amounts(old: Side, new: Side) -> Evidence:
    ours, theirs = ([term.amount for term in side.value if term.amount] for side in (old, new))
    verb, verbs = old.claim.verb, {old.claim.verb, new.claim.verb}
    (named, counted), (_, new_counted) = _beside_value(old), _beside_value(new)
    is_listed = len(verbs) == 1 and verb in english.LISTING_VERBS and named is not None
    if is_listed and (verb == "support" or "." not in ours[0].value):
        # What allows port 80 may allow port 443 as well.
        return {}
    return {
        "amount": 1,
        "measures differ": {a.measure for a in ours}.isdisjoint(a.measure for a in theirs),
        "only one recurs": any(a.recurs for a in ours) != any(a.recurs for a in theirs),
        "counts something else": (counted in old.rest) + (new_counted in new.rest),
        "amount of another verb": len(verbs) > 1 and verbs.isdisjoint(_NEUTRAL_VERBS),
    }


def _beside_value(side: Side) -> tuple[Term | None, Term | None]:
    """The terms before and after an amount, within its phrase."""
    phrase = [None, *(t for t in side.claim.terms if t.phrase == side.value[0].phrase), None]
    place = phrase.index(side.value[0])
    return phrase[place - 1], phrase[place + 1]


def _are_values(pair: Comparison) -> bool:
    """Whether the differing words can be values, rather than say what or where is meant."""
    old, new = pair.old, pair.new
    firsts = old.value[0], new.value[0]
    is_where = firsts[0].role != firsts[1].role and any(
        term.key in english.CONTRASTS and term.role in ("in", "on", "for") for term in firsts
    )
    has_subject = pair.shares_noun or pair.names_old_value or not old.rest + new.rest
    is_subject = old.value_is_subject(new) or new.value_is_subject(old)
    return bool(old.claim.verb) and has_subject and not (is_where or is_subject)


def _of_place(old: Side, new: Side) -> Evidence:
    """The signs that the values stand where there is room for only one."""
    verb, role, verbs = old.claim.verb, old.value[0].role, (old.claim.verb, new.claim.verb)
    roles, words = {role, new.value[0].role}, old.claim.words | new.claim.words
    others = [term for term in old.claim.terms if term not in old.value and term.role != "verb"]
    nouns = {term.key for term in others}
    is_setting = not nouns.isdisjoint(english.SETTINGS) and not nouns <= english.WHOLES
    is_used, is_changed = verb in english.CHOOSING_VERBS, new.claim.verb in english.CHANGE_VERBS
    has_purpose = any(term.role != "subject" for term in others)
    is_whole = not others or others[-1].key in english.WHOLES
    is_named = any(term.is_name for term in old.value + new.value)
    is_listed = (
        verb in english.LISTING_VERBS and role not in ("from", "by", "in") and not is_changed
    )
    is_placed = verb in english.PLACING_VERBS or (verb == "be" and is_named and role == "in")
    relations = {english.RELATIONS[role] for role in roles if role in english.RELATIONS}
    is_unrelated = sum(verb in english.PEOPLE_VERBS for verb in verbs) == 1
    is_unrelated = is_unrelated and _NEUTRAL_VERBS.isdisjoint(verbs)
    return {
        "value of a setting": is_setting,
        "place or means": role in _MEANS or (is_placed and role not in ("object", "subject")),
        "choice for a purpose": is_used
        and role == "object"
        and has_purpose
        and (is_named or "for" in words),
        "owner": verb in english.OWNING_VERBS and role == "subject",
        "used by a whole": is_used
        and is_whole
        and not (has_purpose or is_changed or _are_rivals(old, new)),
        "object of an action": role == "object" and not is_used and verb != "be",
        "one of many": is_listed
        or "there" in words
        or any(t.role == "as" and t.article == "a" for t in others),
        "a possibility": not words.isdisjoint(english.ONE_OF_MANY),
        "enumeration": not words.isdisjoint(("and", "or")),
        "scope": not roles.isdisjoint(english.SCOPES) or (is_used and role in ("in", "on")),
        "roles differ": len(roles) > 1 and not new.claim.tells_change,
        "another relation": is_unrelated or (len(relations) > 1 and verbs[1] not in _SETTING_VERBS),
        "name of another verb": "verb" in old.roles & new.roles,
    }


def _of_names(old: Side, new: Side) -> Evidence:
    """The signs that the values are of one kind."""
    values = old.value, new.value
    named = [any(term.is_name for term in value) for value in values]
    is_in_place = old.claim.verb == new.claim.verb and old.value[0].role == new.value[0].role
    is_kind = old.value[0].article in ("a", "an", "the") and named == [False, True]
    return {
        "proper names": sum(named),
        "plain words": not any(named),
        "nothing marks a value": not (all(named) or new.claim.tells_change or is_in_place),
        "rivals": _are_rivals(old, new),
        "same shape": any(_have_one_shape(a, b) for a in old.value for b in new.value),
        "a kind and its instance": is_kind and not new.claim.tells_change,
        "indefinite": sum(value[0].article in ("a", "an", "any") for value in values),
        "descriptions": sum(
            not v[-1].is_name and v[-1].word[2:].endswith(_DESCRIBING) for v in values
        ),
        "long values": sum(len(value[2:]) for value in values),
        "siblings' words": all(any(t.key in english.CONTRASTS for t in value) for value in values),
    }


def _are_rivals(old: Side, new: Side) -> bool:
    kinds = {english.RIVALS[term.key] for term in old.value if term.key in english.RIVALS}
    return any(english.RIVALS.get(term.key) in kinds for term in new.value)


def _have_one_shape(one: Term, other: Term) -> bool:
    """Whether both are paths, hosts, flags or channels, or identifiers with a part in common."""
    is_marked = any(mark in one.word and mark in other.word for mark in ("/", ".", "#", "--", "@"))
    return is_marked or not set(one.parts).isdisjoint(other.parts)
