"""Lists what speaks for and against one value having replaced another."""

from aidememo_store.review.changed_values import vocabulary as english
from aidememo_store.review.changed_values.claims import Claim, Term
from aidememo_store.review.changed_values.replacements import Replacement
from aidememo_store.review.curation.values import Difference

Evidence = dict[str, float]

_MEANS = {"with", "by", "via", "through", "using", "as"}
_SCOPES = {"for", "per", "after", "before", "between", "across"}
_DESCRIBING = ("ed", "ing", "ly", "ive", "able", "ible", "ful", "ous", "al", "less")


def evidence(
    older: Claim, newer: Claim, gone: list[Term], come: list[Term], change: Replacement
) -> Evidence | None:
    """How much there is of each sign. None if the claims cannot be of one subject."""
    ours, theirs = _rest(gone, change.old), _rest(come, change.new)
    names_old = any(term.key in newer.retired for term in change.old)
    ours = [term for term in ours if term.key not in newer.retired]
    shared = [term for term in older.terms if term not in gone and term.key in newer.keys]
    topic = [term for term in shared if term.role != "verb" and not term.amount]
    if (
        names_old
        and not change.old[0].amount
        and (not theirs or newer.verb in english.REPLACING_VERBS)
    ):
        shared = shared or change.old
    if not shared or _are_siblings(older, newer, ours, theirs):
        return None
    if not (older.verb and newer.verb) and ours and theirs:
        return None
    plain_ours, plain_theirs = (
        [term for term in terms if term.key not in english.VAGUE and term.role != "verb"]
        for terms in (ours, theirs)
    )
    signs: Evidence = {
        "shared words": min(len(shared), 4),
        "no shared noun": not topic,
        "nothing else differs": not plain_ours and not plain_theirs,
        "vague words": sum(term.key in english.VAGUE for term in ours + theirs),
        "one has its own verb": any(term.role == "verb" for term in ours + theirs),
        "words only in the older": len(plain_ours),
        "words only in the newer": len(plain_theirs),
        "words differ on both sides": min(len(plain_ours), len(plain_theirs)),
        "tells of a change": newer.tells_change,
        "names the old value": names_old,
        "names another old value": bool(newer.retired) and not names_old,
        "subjects differ": all(any(t.role == "subject" for t in ts) for ts in (ours, theirs)),
        "one subject says more": any(t.role == "subject" for t in plain_ours + plain_theirs),
        "settings differ": all(any(t.key in english.SETTINGS for t in ts) for ts in (ours, theirs)),
        "verbs differ": all(any(t.role == "verb" for t in ts) for ts in (ours, theirs)),
        "other names differ": all(any(t.is_name for t in ts) for ts in (ours, theirs)),
        "other amounts differ": all(any(t.amount for t in ts) for ts in (ours, theirs)),
        "one has a condition": any(t.role == "condition" for t in ours + theirs),
        "one is narrower": _narrows(older, plain_ours) or _narrows(newer, plain_theirs),
        "one has a scope": any(_is_scope(t) for t in plain_ours + plain_theirs),
        "same slot differs": not _slots(older, ours).isdisjoint(_slots(newer, theirs)),
    }
    is_parallel = older.verb == newer.verb
    signs["same verb, other words"] = is_parallel and bool(plain_ours and plain_theirs)
    signs["share of words"] = len(shared) / (len(shared) + len(plain_ours))
    subject = [term for term in older.terms if term.role == "subject" and term not in change.old]
    signs["subject is repeated"] = bool(subject) and all(term in shared for term in subject)
    signs["same wording"] = is_parallel and not ours and not theirs
    signs["same wording but narrower"] = is_parallel and (
        signs["one is narrower"] or signs["one has a scope"] or signs["one subject says more"]
    )
    if change.difference is Difference.NEGATION:
        denied = plain_ours if older.is_negated else plain_theirs
        if not topic or any(term.key in older.retired for term in denied):
            return None
        return signs | {
            "negation": 1,
            "denies something else": len(denied),
            "affirms more": len(plain_ours + plain_theirs) - len(denied),
            "words only in the older": 0,
            "words only in the newer": 0,
        }
    if "without" in older.words ^ newer.words and "with" in older.words ^ newer.words:
        return None
    if change.difference in (Difference.NUMBER, Difference.UNIT):
        old, new = change.old[0], change.new[0]
        return signs | {
            "amount": 1,
            "measures differ": bool(old.amount and new.amount)
            and {t.amount.measure for t in change.old if t.amount}.isdisjoint(
                t.amount.measure for t in change.new if t.amount
            ),
            "only one recurs": any(t.amount and t.amount.recurs for t in change.old)
            != any(t.amount and t.amount.recurs for t in change.new),
            "amount in a condition": "condition" in (old.role, new.role),
            "amount of many": older.verb == newer.verb
            and older.verb in english.LISTING_VERBS
            and (older.verb == "support" or "." not in old.key)
            and all(_follows_word(c, t) for c, t in ((older, old), (newer, new))),
        }
    if (
        any(
            t.key in english.CONTRASTS and t.role in ("in", "on", "for")
            for t in change.new[:1] + change.old[:1]
        )
        and change.old[0].role != change.new[0].role
    ):
        # "In development" says where a value holds.
        return None
    if _names_subject(older, change.old, newer) or _names_subject(newer, change.new, older):
        return None
    if not topic and not names_old and (ours or theirs):
        return None
    if change.difference is Difference.OPPOSITE:
        return signs | {"opposite": 1}
    return signs | _of_names(older, newer, change.old, change.new) if older.verb else None


def _of_names(older: Claim, newer: Claim, old: list[Term], new: list[Term]) -> Evidence:
    """The signs that a phrase fills a place that holds one value at a time."""
    kinds = [{english.RIVALS.get(term.key) for term in run} - {None} for run in (old, new)]
    roles = {old[0].role, new[0].role}
    others = [term for term in older.terms if term not in old]
    nouns = {term.key for term in others if term.role != "verb"}
    is_setting = not nouns.isdisjoint(english.SETTINGS) and not nouns <= english.WHOLES
    is_used = older.verb in english.CHOOSING_VERBS
    has_purpose = any(term.role not in ("subject", "verb") for term in others)
    is_bare = is_used and not has_purpose and not is_setting
    is_of_whole = all(term.key in english.WHOLES for term in others if term.role == "subject")
    is_listed = older.verb in english.LISTING_VERBS and old[0].role not in ("from", "by", "in")
    return {
        "plain words": not any(term.is_name for term in old + new),
        "a kind and its instance": old[0].article in ("a", "an", "the")
        and not any(t.is_name for t in old)
        and any(t.is_name for t in new)
        and not newer.tells_change,
        "used by a whole": is_bare and is_of_whole,
        "another relation": len({english.RELATIONS.get(role) for role in roles} - {None}) > 1
        and newer.verb not in english.CHANGE_VERBS | english.CHOOSING_VERBS,
        "owner": older.verb in english.OWNING_VERBS and old[0].role == "subject",
        "proper names": sum(any(term.is_name for term in run) for run in (old, new)),
        "rivals": bool(kinds[0] & kinds[1]),
        "different kinds of thing": all(kinds) and not kinds[0] & kinds[1] and is_bare,
        "one is a path": _is_path(old) != _is_path(new),
        "same shape": any(_have_one_shape(a, b) for a in old for b in new),
        "enumeration": not (older.words | newer.words).isdisjoint(("and", "or")),
        "value of a setting": is_setting,
        "place or means": old[0].role in _MEANS
        or (older.verb in english.PLACING_VERBS and old[0].role not in ("object", "subject")),
        "choice for a purpose": is_used and old[0].role == "object" and has_purpose,
        "scope": bool(roles & _SCOPES) or (is_used and old[0].role in ("in", "on")),
        "roles differ": len(roles) > 1 and not newer.tells_change,
        "one of many": is_listed or any(t.role == "as" and t.article == "a" for t in others),
        "a possibility": not english.ONE_OF_MANY.isdisjoint(older.words | newer.words),
        "object of an action": old[0].role == "object" and not is_used and older.verb != "be",
        "indefinite": sum(run[0].article in ("a", "an", "any") for run in (old, new)),
        "descriptions": sum(
            not run[-1].is_name and run[-1].word[2:].endswith(_DESCRIBING) for run in (old, new)
        ),
        "long values": max(len(old) - 2, 0) + max(len(new) - 2, 0),
        "siblings' words": all(any(t.key in english.CONTRASTS for t in run) for run in (old, new)),
        "the one that": any(run[0].role == "subject" for run in (old, new)),
    }


def _rest(terms: list[Term], value: list[Term]) -> list[Term]:
    return [term for term in terms if term not in value]


def _are_siblings(older: Claim, newer: Claim, ours: list[Term], theirs: list[Term]) -> bool:
    if any(term.is_label for term in ours) and any(term.is_label for term in theirs):
        return True
    if all(any(term.role == "condition" for term in terms) for terms in (ours, theirs)):
        return True
    if any(
        a.parts and b.parts and {a.parts[0], a.parts[-1]} & {b.parts[0], b.parts[-1]}
        for a in ours
        for b in theirs
    ):
        # As are orders-api and billing-api.
        return True
    if not (older.words ^ newer.words).isdisjoint(("unless", "except", "outside")):
        return True
    one, other = (
        {english.CONTRASTS.get(term.key) for term in terms}
        | {
            english.CONTRASTS.get(english.root(word))
            for word in mine.words - yours.words
            if word in english.PREPOSITIONS
        }
        for terms, mine, yours in ((ours, older, newer), (theirs, newer, older))
    )
    return bool(one & other - {None})


def _slots(claim: Claim, terms: list[Term]) -> set[tuple[str, str]]:
    """Where terms stand: before or after which word of their phrase."""
    slots = {("in", t.role) for t in terms if t.role in _SCOPES or t.role in ("in", "on")}
    for left, right in zip(claim.terms, claim.terms[1:], strict=False):
        if left.phrase == right.phrase:
            if left in terms and right not in terms:
                slots.add(("before", right.key))
            elif right in terms and left not in terms:
                slots.add(("after", "an amount" if left.amount else left.key))
    return slots


def _narrows(claim: Claim, terms: list[Term]) -> bool:
    """Whether one of the terms qualifies a word that both claims have."""
    return any(side == "before" for side, _ in _slots(claim, terms))


def _is_scope(term: Term) -> bool:
    return term.key in english.CONTRASTS or (term.role in ("for", "in", "on") and term.is_name)


def _is_path(run: list[Term]) -> bool:
    return any("/" in term.word for term in run)


def _have_one_shape(one: Term, other: Term) -> bool:
    """Whether both are paths, hosts, flags or channels, or identifiers with a part in common."""
    ours, theirs = one.word.strip("`"), other.word.strip("`")
    if any(mark in ours and mark in theirs for mark in ("/", ".", "#", "--", "@")):
        return True
    return not set(one.parts).isdisjoint(other.parts)


def _follows_word(claim: Claim, term: Term) -> bool:
    place = claim.terms.index(term)
    return place > 0 and claim.terms[place - 1].phrase == term.phrase


def _names_subject(claim: Claim, run: list[Term], other: Claim) -> bool:
    """Whether a phrase says what a claim is about. In "Dana owns billing" it is the value."""
    if run[0].role != "subject":
        return False
    others = (term for term in claim.terms if term.role == "subject" and term not in run)
    if any(term.key not in english.TEAMS for term in others):
        return True
    is_defining = claim.verb == "be" and any(
        term.role == "object" and term.article in ("the", "our") for term in claim.terms
    )
    is_turned = any(term.role == "subject" and term.key in claim.keys for term in other.terms)
    return not (is_defining or is_turned or claim.verb in english.OWNING_VERBS)
