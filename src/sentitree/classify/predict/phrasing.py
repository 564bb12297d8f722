"""Where a text may be cut into phrases that can be read alone."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from sentitree.classify.draw.alignment import Alignment, Span
from sentitree.inputs.trees.tree import LEAF, Tree

_NEGATIONS = regex.compile(
    r"no|not|n't|never|nor|neither|none|nothing|nobody|without|hardly|barely|cannot"
    r"|(ai|ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should)nt"
)
_STOP_WORDS = """
    a an the this that these those some any each every either both all another other others such
    i me my mine myself we us our ours ourselves you your yours yourself yourselves u ur im ive
    he him his himself she her hers herself it its itself they them their theirs themselves
    one someone something anyone anything everyone everything
    who whom whose what whatever which when whenever where wherever why how there here
    am is are was were be been being become becomes became seem seems seemed
    do does did doing done have has had having get gets got getting go goes going gon na
    can ca could will wo would shall should may might must ai 's 'm 'd 'll 're 've
    about above across after against along among around as at before behind below between beyond
    by down during except for from in into of off on onto out over per since through throughout to
    toward towards under until up upon via with within back
    and or but so yet because if unless although though while whether than then however therefore
    very really too quite rather just even ever also still already almost only again else now once
    always often sometimes more most much many less least few several enough same own
"""
_STOP_SET = frozenset(_STOP_WORDS.split())
_SAYS_SOMETHING = regex.compile(r"[\p{L}\p{N}\p{So}]|^[:;=][-']?[][()/|]")  # also emoji, and :)
_ENDS_A_CLAUSE = regex.compile(r"[.,;:!?…—]+|--+")


class Phrasing:
    """A text in chunks, each of one content word and the stop words and punctuation around it.

    Two chunks part at the highest branch of the tree between their content words, but a negation
    stays with the word after it. Spans count words.
    """

    def __init__(self, tree: Tree, spans: Sequence[Span], alignment: Alignment) -> None:
        self.text, self._places = alignment
        self._words = [self.text[a:b].casefold().replace("’", "'") for a, b in self._places]
        self._negates = [_NEGATIONS.fullmatch(word) is not None for word in self._words]
        self._content = [
            not negates and word not in _STOP_SET and _SAYS_SOMETHING.search(word) is not None
            for word, negates in zip(self._words, self._negates, strict=True)
        ]
        self._negated = self._gaps_after_negations()
        # The number of words under the branch that parts each word from the one before it.
        branches = {
            spans[left][1]: end - start
            for left, (start, end) in zip(tree.left, spans, strict=True)
            if left != LEAF
        }

        def rank(gap: int) -> tuple[bool, bool, int]:
            is_spaced = self._places[gap - 1][1] < self._places[gap][0]
            return gap not in self._negated, is_spaced, branches[gap]

        heads = [at for at, is_content in enumerate(self._content) if is_content]
        cuts = [max(range(a + 1, b + 1), key=rank) for a, b in pairwise(heads)]
        chunks = pairwise([0, *cuts, len(self._words)])
        self._chunk_of = [(start, end) for start, end in chunks for _ in range(start, end)]

    def _gaps_after_negations(self) -> set[int]:
        """Up to the next content word, unless the clause ends first. Gap n is before word n."""
        gaps, is_open = set(), False
        for at, word in enumerate(self._words):
            if is_open:
                gaps.add(at)
            closes = self._content[at] or _ENDS_A_CLAUSE.fullmatch(word)
            is_open = self._negates[at] or (is_open and not closes)
        return gaps

    def content_words(self, span: Span) -> int:
        return sum(self._content[slice(*span)])

    def lacks_its_negation(self, span: Span) -> bool:
        return span[0] in self._negated

    def whole_chunks(self, span: Span) -> Span:
        """The chunks of the span's content words. Without any, those that it touches."""
        kept = [at for at in range(*span) if self._content[at]] or range(*span)
        return self._chunk_of[kept[0]][0], self._chunk_of[kept[-1]][1]

    def widened(self, span: Span) -> list[Span]:
        """The span with the chunk before it, and with the one after it. Never the whole text."""
        (start, end), length = span, len(self._words)
        wider = [(self._chunk_of[max(start - 1, 0)][0], end)]
        wider.append((start, self._chunk_of[min(end, length - 1)][1]))
        return [own for own in wider if own not in (span, (0, length))]

    def characters(self, span: Span) -> Span:
        return self._places[span[0]][0], self._places[span[1] - 1][1]

    def written(self, span: Span) -> str:
        return " ".join(self.text[slice(*self.characters(span))].split())

    def core(self, span: Span) -> str:
        """In lower case, from the first content word or negation to the last: "not impressed".

        It is empty for a span without a content word.
        """
        if not self.content_words(span):
            return ""
        kept = [at for at in range(*span) if self._content[at] or self._negates[at]]
        start = kept[0] - (self._words[kept[0]] == "n't" and kept[0] > span[0])
        return plain_form(self.written((start, kept[-1] + 1)))


def plain_form(text: str) -> str:
    """In lower case, with single spaces and straight apostrophes."""
    return " ".join(text.split()).lower().replace("’", "'")
