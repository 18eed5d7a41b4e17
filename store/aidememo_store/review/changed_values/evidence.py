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
        of_value = _of_place(pair.old, pair.new) | _of_names(pair)
    return _of_wording(pair) | _of_subject(pair) | of_value if of_value else None


def _of_wording(pair: Comparison) -> Evidence:
    """The signs that hold even if the roles were misread."""
    old, new = pair.old, pair.new
    ours, theirs = old.claim.mentioned, new.claim.mentioned
    is_swap = not old.gaps().isdisjoint(new.gaps())
    telling, has_verbs = old.telling + new.telling, "verb" in old.roles & new.roles
    return {
        "any pair": 1,
        "shared words": min(len(pair.shared), 4),
        "one shared word": len(pair.shared) == 1,
        "share of the clause": len(pair.shared) / (len(pair.shared) + len(old.telling)),
        "share of the fact": len(ours & theirs) / (len(ours) or 1),
        "words only in the older": len(old.telling),
        "words only in the newer": len(new.telling),
        "words differ on both sides": min(len(old.telling), len(new.telling)),
        "nouns are swapped too": is_swap and bool(old.telling and new.telling),
        "verbs are swapped too": is_swap and has_verbs and not telling,
        # A change tends to come with its reason.
        "the newer goes on": new.claim.is_part and not (is_swap or (pair.is_parallel and telling)),
        "only the older goes on": old.claim.is_part and not new.claim.is_part,
    }


def _of_subject(pair: Comparison) -> Evidence:
    """The signs that both claims are about one thing."""
    old, new, shared = pair.old, pair.new, pair.shared
    sides, telling = (old, new), old.telling + new.telling
    subject = [term for term in old.claim.terms if term.role == "subject" and term not in old.value]
    qualifies = any(where == "before" for side in sides for where, _ in side.slots(side.telling))
    has_scope = any(
        term.key in english.CONTRASTS or (term.role in ("for", "in", "on") and term.is_name)
        for term in telling
    )
    adds_to_subject = any(term.role == "subject" for term in telling)
    is_narrower = pair.is_parallel and (qualifies or has_scope or adds_to_subject)
    return {
        "subject is repeated": bool(subject) and all(term in shared for term in subject),
        "no verb": (not old.claim.verb) + (not new.claim.verb),
        "the older tells of a change": old.claim.tells_change,
        "tells of a change": new.claim.tells_change,
        "names the old value": pair.names_old_value,
        "one has a condition": "condition" in old.roles | new.roles,
        "one has a qualifier": qualifies,
        "one has a scope": has_scope,
        "settings differ": all(any(t.key in _ATTRIBUTES for t in s.rest) for s in sides),
        "other names differ": all(any(term.is_name for term in side.rest) for side in sides),
        "other amounts differ": all(any(term.amount for term in side.rest) for side in sides),
        "same slot differs": not old.slots(old.rest).isdisjoint(new.slots(new.rest)),
        "parallel but narrower": is_narrower,
        "only narrower": is_narrower and not (old.rest and new.rest) and not new.claim.tells_change,
    }


def _of_negation(pair: Comparison) -> Evidence:
    denying, affirming = (pair.old, pair.new) if pair.old.claim.is_negated else (pair.new, pair.old)
    is_agreed = any(term.key in affirming.claim.retired for term in denying.telling)
    # "Cannot sign in without it" affirms it.
    own = denying.claim.words - affirming.claim.words
    is_double = denying.claim.is_negated and "without" in own
    # "Not until" and "never more than" set a limit, which can be told without a denial.
    is_limit = "than" in own or ("until" in own and "without" not in affirming.claim.words)
    if is_agreed or is_double or is_limit or not (pair.shares_noun or pair.shared[1:]):
        return {}
    is_same_verb = denying.claim.verb == affirming.claim.verb
    return {
        "negation": 1,
        "now the other way": pair.new.claim.tells_change and is_same_verb and not denying.telling,
        "denies something else": len(denying.telling),
        "reworded negation": not pair.is_parallel,
        "words only in the older": 0,
        "words only in the newer": 0,
    }


def _of_amounts(old: Side, new: Side) -> Evidence:
    ours, theirs = ([term.amount for term in side.value if term.amount] for side in (old, new))
    (named, counted), (_, new_counted) = _beside_value(old), _beside_value(new)
    is_listed = named and old.claim.verb == new.claim.verb in english.LISTING_VERBS
    if is_listed and (old.claim.verb == "support" or "." not in ours[0].value):
        # What allows port 80 may allow port 443 as well.
        return {}
    return {
        "amount": 1,
        "only one recurs": any(a.recurs for a in ours) != any(a.recurs for a in theirs),
        "counts something else": (counted in old.rest) + (new_counted in new.rest),
        "amount of another verb": "verb" in new.roles and not new.claim.tells_change,
        "time of day or date": ours[0].measure in ("clock", "weekday", "date"),
        "dotted numbers": all(a.measure == "count" and "." in a.value for a in ours + theirs),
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
    is_chosen = is_used and role == "object"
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
        "value of a setting": is_setting and verb == "be",
        "place or means": role in _MEANS or (is_placed and role not in ("object", "subject")),
        "choice for a purpose": is_chosen and has_purpose and (is_named or "for" in words),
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
        "another relation": is_unrelated or (len(relations) > 1 and verbs[1] not in _SETTING_VERBS),
    }


def _of_names(pair: Comparison) -> Evidence:
    """The signs that the values are of one kind."""
    old, new = pair.old, pair.new
    values = old.value, new.value
    named = [any(term.is_name for term in value) for value in values]
    subject = [term for term in old.claim.terms if term.role == "subject"]
    is_copula, is_bare = old.claim.verb == "be", pair.is_parallel and not old.rest + new.rest
    is_definite = bool(subject) and not old.claim.words.isdisjoint(("the", "our"))
    is_indefinite = any(term.word == "one" or term.article == "a" for term in subject)
    is_order = not subject and old.value[0].role == "with"
    is_order = is_order and old.claim.verb not in english.LISTING_VERBS
    return {
        "proper names": all(named),
        # As in "the tracker is Jira" and "deploy with Helm".
        "names the only one": is_bare and all(named) and (is_definite if is_copula else is_order),
        "names one of several": is_copula and all(named) and is_indefinite,
        # The items of a list are told alike.
        "parallel names": pair.is_parallel
        and not (new.claim.tells_change or old.claim.verb == "be"),
        "with plain words": pair.is_parallel and old.value[0].role == "with" and not all(named),
        "rivals": _are_rivals(old, new),
        "same shape": any(_have_one_shape(a, b) for a in old.value for b in new.value),
        "siblings' words": all(any(t.key in english.CONTRASTS for t in value) for value in values),
    }


def _are_rivals(old: Side, new: Side) -> bool:
    kinds = {english.RIVALS[term.key] for term in old.value if term.key in english.RIVALS}
    return any(english.RIVALS.get(term.key) in kinds for term in new.value)


def _have_one_shape(one: Term, other: Term) -> bool:
    """Whether both are paths, hosts, flags or channels, or identifiers with a part in common."""
    is_marked = any(mark in one.word and mark in other.word for mark in ("/", ".", "#", "--", "@"))
    return is_marked or not set(one.parts).isdisjoint(other.parts)
