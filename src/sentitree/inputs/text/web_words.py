"""What text from the web holds and a treebank does not: entities, addresses, tags, emoticons."""

import html
from collections.abc import Iterator
from html.entities import html5

import regex

# While the tokenizer works, a stand-in has the place of each word that it would cut.
_WORD, _SIGN = "\ua66e", "\ue000"  # a letter, doubled so that it is no initial, and a non-letter
STAND_IN = regex.compile(f"{_WORD * 2}|{_SIGN}")

_ENTITY = regex.compile(r"&(?:amp;){0,3}(#\d{1,7};|#[xX]\p{AHex}{1,6};|[A-Za-z]\w{1,31};)")
_IN_ADDRESS = r"""[^\s<>"`()\[\]{}]"""
_NAMES = [
    rf"""(?<!\w)(?i:https?://|ftp://|www\.)(?:{_IN_ADDRESS}|\({_IN_ADDRESS}{{0,99}}\)){{1,2000}}"""
    r"(?<![.,;:!?'*])",
    r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,5}",
    r"(?:(?<!\w)|\G)(?:@\w{1,99}+|#(?=\d{0,99}+\p{L})\w{1,99}+)",
]
_EMOTICONS = [
    r">?[:;=]['^-]?(?:\){1,9}+|\({1,9}+|[\]\[])(?!\w)",
    r"(?:(?<![\w:;=])[:;=]-?|:-)(?:D{1,9}+|[PpOoSs3|*/\\])(?![\w/\\*]|[.,]\d)",
    r"(?<=\p{L}):[DP](?!\w)",
    r"</?3{1,9}+(?!\w|[.,]\d)",
    r"(?<!\w)(?:\^[_.-]{0,3}\^|[>;*@=-]_{1,3}[<;*@=-]|>\.<)(?!\w)",
    r"(?<!\S)\(-?[:;](?!\S)",
]
_WHOLE = regex.compile(
    f"(?P<name>{'|'.join(_NAMES)})|(?P<emoticon>{'|'.join(_EMOTICONS)})|[{_WORD}{_SIGN}]"
)


def decode_entities(text: str) -> str:
    """Only whole ones: `html.unescape` would also take the `&copy` out of `?a=1&copy=2`."""

    def decoded(match: regex.Match[str]) -> str:
        is_known = match[1] in html5 or match[1].startswith("#")
        return html.unescape(f"&{match[1]}") if is_known else match[0]

    return _ENTITY.sub(decoded, text)


def set_aside(text: str) -> tuple[str, Iterator[str]]:
    """`text` with stand-ins, and the words that they stand for."""
    words: list[str] = []

    def stand_in(match: regex.Match[str]) -> str:
        words.append(match[0])
        if match["emoticon"]:
            return f" {_SIGN} "
        is_joined = match["name"] and match.start() and text[match.start() - 1].isalnum()
        space = " " if is_joined else ""
        return space + _WORD * 2

    return _WHOLE.sub(stand_in, text), iter(words)


def put_back(text: str, words: Iterator[str]) -> str:
    return STAND_IN.sub(lambda _: next(words), text)
