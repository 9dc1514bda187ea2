"""Set phrases that the stance model has no class for. Each test takes a writer's own words."""

import re

_PROBLEM = r"(?:problem|issue|error|question|thing|bug|boat|trouble|doubt|behaviou?r|crash)"
_ME_TOO = re.compile(
    rf"""\b(?:
        (?<!for\ )(?<!helped\ )me\ too | (?<!fixed\ )mine\ too | same\ (?:here|for\ me|with\ me)
      | (?:hav(?:e|ing)|get(?:ting)?|got|see(?:ing)?|fac(?:e|ing)|hit(?:ting)?|into|in|with
           |experienc(?:e|ing)|encounter(?:ing)?|wondering)
        \ (?:exactly\ )?(?:the\ |this\ |a\ )?(?:exact\ |very\ )?
        (?:same|similar)\ (?:exact\ )?{_PROBLEM}
      | (?:hav(?:e|ing)|get(?:ting)?|see(?:ing)?)\ the\ exact\ same
      | any\ (?:updates?|news|luck|progress|solutions?)(?=\W*$|\ (?:on|with|for|yet))
      | (?:did|have|has)\ (?:you|anyone|anybody)\ (?:ever\ )?
        (?:(?:find|found)\ (?:a|any|the)\ (?:solution|fix|answer)|solved?|figured?)
      | (?:also|too)\ (?:am\ )?(?:stuck|confused|wondering|struggling|having|getting|seeing|facing)
      | (?:have|having|get|getting|see|seeing)\ (?:this|that|it)(?:\ {_PROBLEM})?
        \ (?:too|as\ well|also)
      | (?:stuck|confused|wondering|struggling|happen(?:s|ing))[\w\ ]{{0,25}}
        \ (?:too|as\ well)\b(?!\ \w)
    )\b
    | ^(?:i\ have\ )?(?:the\ )?same(?:\ {_PROBLEM}\b|\W*$|[,.!]) | ^(?:\+1|following|ditto|bump)\W*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ADVICE = re.compile(
    r"\b(?:try|you (?:need|can|should|have to|must)|turn(?:s|ed) out|workaround|the (?:fix|cause)"
    r"|make sure|what worked|worked for me|(?:it|this) helps|in my case|(?:issue|problem) was"
    r"|was (?:facing|having|getting))\b",
    re.IGNORECASE,
)
_SOLVED = re.compile(
    r"\b(?:(?:re)?solved|fixed|sorted|figured (?:it |this |that )?out|never ?mind|nvm|worked|works"
    r"|working now|now working|got it|did (?:it|the trick)"
    r"|found (?:it|the \w+|a (?:fix|solution)))\b",
    re.IGNORECASE,
)
_SOLVED_EDIT = re.compile(
    r"\b(?:edit|update) ?\d?[:\]-]\W{0,3}(?:i |problem |it'?s )?"
    r"(?:(?:re)?solved|(?:fixed|figured) it|never ?mind|nvm)\b",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    r"\b(?:i'?ll|will|going to|gonna|let me) (?:\w+ )?"
    r"(?:try|test|check|look|give (?:it|that|this))\b",
    re.IGNORECASE,
)
_RESERVATION = re.compile(r"\b(?:but|(?:al)?though|however|still|not|doubt)\b|n't", re.IGNORECASE)
_FAILURE = re.compile(
    r"\b(?:errors?|exception|crash(?:es|ed|ing)?|fail(?:s|ed|ing)?|segfaults?|broken|breaks"
    r"|(?:does ?n'?t|did ?n'?t|won'?t|not|can'?t|cannot) (?:even )?"
    r"(?:work|run|compil|build|start|load|install|boot)\w*)\b",
    re.IGNORECASE,
)
_ERROR_NAMED = re.compile(
    r"[a-z](?:Error|Exception)\b|(?i:\b(?:error|exception|says|message|code|status)(?: is)?"
    r"(?:\s*[:\"`]| \w*\d)|segmentation fault|permission denied|not found|no such file"
    r"|undefined reference)"
)
_REQUEST = re.compile(
    r"\?|^\W*(?:how|why|what|where|when|which|is there|can (?:i|we|some\w+|any\w+)|help)\b"
    r"|\b(?:i|we)(?:'m| am| are|'re)? (?:still |really |so )?(?:stuck|confused|lost|wondering"
    r"|unable|not sure|trying to|can'?t|cannot|don'?t (?:get|understand|know|see)|keep getting"
    r"|need help)\b"
    r"|\b(?:any (?:ideas?|help|hints?)|please help|(?:have|having) (?:\w+ )?trouble)\b",
    re.IGNORECASE,
)
_REACTION = re.compile(
    r"\W*(?:\+1|(?:thanks?|thx|ty|agreed?|i agree|i disagree|exactly|yep|yeah|nope|confirmed|wow"
    r"|(?:that|this|it)(?:'s| is)? (?:also )?"
    r"(?:work|fix|help|solv|did|does ?n|won'?t|wrong|not)\w*"
    r"|work(?:s|ed) for me|did ?n'?t work|does ?n'?t work)\b)",
    re.IGNORECASE,
)
_OUTCOME_ASKED = re.compile(r"\b(?:did|does|has|is|was) (?:it|that|this|the answer)\b[^?]*\?", re.I)
_THANKS = r"(?:thanks?(?: you| a lot| all)?|thx|ty|cheers)"
_BARE_YES = re.compile(
    rf"\W*(?:(?:yes|yep|yeah|yup|it (?:did|does|has|is|was)|all good|{_THANKS})\b\W*){{1,4}}", re.I
)
_BARE_NO = re.compile(
    r"\W*(?:(?:no|nope|nah|not (?:yet|really|quite)|sadly|sorry|unfortunately(?: not)?"
    rf"|it (?:did|does|has|is|was) ?n[o']?t|{_THANKS})\b\W*){{1,4}}",
    re.IGNORECASE,
)


def asks_outcome(nudge: str) -> bool:
    """A nudge's own words, as against those it quotes, ask whether the answer worked."""
    return bool(_OUTCOME_ASKED.search(re.sub(r"“[^“”]*”|\"[^\"]*\"", "", nudge[:2000])))


def bare_answer(words: str) -> bool | None:
    """True for a plain yes or thanks, False for a plain no, and None if there is more to it."""
    if _BARE_YES.fullmatch(words):
        return True
    return False if _BARE_NO.fullmatch(words) else None


def says_me_too(words: str) -> bool:
    """The writer has the same problem, and offers no cure for it."""
    return bool(_ME_TOO.search(words)) and not _ADVICE.search(words)


def marked_solved(title: str) -> bool:
    """On forums with no accept button, askers put "[Solved]" in the title."""
    return bool(re.search(r"[\[(](?:re)?solved[\])]|^\W*(?:re)?solved ?[:!-]", title, re.I))


def edited_to_solved(words: str) -> bool:
    """Some askers add "EDIT: solved" to their question."""
    return bool(_SOLVED_EDIT.search(words))


def speaks_of_solving(words: str) -> bool:
    """The words are about the problem being solved. Whether it was is for the model to say."""
    return bool(_SOLVED.search(words))


def only_promises(words: str) -> bool:
    """The writer means to try the answer, and raises nothing against it."""
    return bool(_PROMISE.search(words)) and not (
        asks(words) or reports_failure(words) or _RESERVATION.search(words)
    )


def reports_failure(words: str) -> bool:
    return bool(_FAILURE.search(words))


def names_error(text: str) -> bool:
    """The post, as written, gives an error's name or text."""
    return bool(_ERROR_NAMED.search(text))


def asks(words: str) -> bool:
    """The writer wants something explained or fixed, with or without a question mark."""
    return bool(_REQUEST.search(words))


def reacts(words: str) -> bool:
    """The post opens as a response to what was just said, not as an answer of its own."""
    return bool(_REACTION.match(words))
