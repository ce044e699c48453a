"""A message's own words, and the earlier messages that it quotes and may have overruled."""

import re

from stillroom.core.chats import Reply
from stillroom.core.documents import CELL_GAP, Citation, Page
from stillroom.core.english import stems_of
from stillroom.core.formats import MAIL
from stillroom.documents import markup
from stillroom.documents.passages import sentence_spans

EARLIER = "Earlier messages"
PAGE_OF_EARLIER = 2
WROTE = r"On .{8,200} wrote:$"
OPENS_EARLIER = re.compile(
    rf"^(?:{WROTE}|-+ ?(?:Original|Forwarded) message|From: .*\s(?:Sent|Date): )", re.IGNORECASE | re.MULTILINE
)
HEADER = re.compile(r"(?:Subject|From|To|Cc|Bcc|Date|Attachments): ")
OVERRULED = "An earlier message answers this, but the newest one speaks of it too. Read both."


def own_and_earlier(kind: str, text: str) -> tuple[Page, Page]:
    """In plain text, a reply may stand between the lines that it quotes with ">"."""
    if kind == "text/html":
        return _parted(joined(markup.read_html(text)))
    lines = text.splitlines()
    quoted = [line.lstrip("> ") if line.startswith(">") else "" for line in lines]
    credits = [line for line in lines if re.match(WROTE, line)] if any(quoted) else []
    unquoted = ["" if line.startswith(">") or line in credits else line for line in lines]
    own, earlier = _parted(_plain(unquoted))
    return own, joined([earlier, _plain([*credits, "", *quoted])])


def _plain(lines: list[str]) -> Page:
    """A greeting is no heading."""
    return joined(markup.read_text("\n".join(lines))).changed(headings=[])


def _parted(page: Page) -> tuple[Page, Page]:
    def part(text: str) -> Page:
        tables = [grid for grid in page.tables if "\n".join(CELL_GAP.join(filter(None, row)) for row in grid) in text]
        return Page(text=text, headings=[each for each in page.headings if each in text], tables=tables)

    if not (found := OPENS_EARLIER.search(page.text)):
        return page, Page()
    return part(page.text[: found.start()].strip()), part(page.text[found.start() :])


def joined(parts: list[Page]) -> Page:
    return Page(
        text="\n".join(part.text for part in parts if part.text),
        headings=[heading for part in parts for heading in part.headings],
        tables=[table for part in parts for table in part.tables],
    )


def from_an_earlier_message(reply: Reply) -> Citation | None:
    of_mails = (citation for citation in reply.citations if citation.document.lower().endswith(MAIL))
    earlier = (citation for citation in of_mails if citation.page == PAGE_OF_EARLIER)
    return next(earlier, None) if reply.status == "answered" else None


def weighed_against(reply: Reply, earlier: Citation, newest: Page) -> Reply:
    """The answer stands only if the newest message has none of the words that the question shares with its quote."""
    topic = stems_of(reply.asked) & stems_of(earlier.quote)
    sentences = [newest.text[start:end] for start, end in sentence_spans(newest.text)]
    on_it = [sentence for sentence in sentences if stems_of(sentence) & topic and not HEADER.match(sentence)]
    if not on_it:
        return reply.changed(reading=f"{reply.reading} This is from an earlier message of the thread.".strip())
    later = Citation(document=earlier.document, page=1, quote=max(on_it, key=lambda each: len(stems_of(each) & topic)))
    return reply.changed(status="unsure", text=OVERRULED, marked=None, citations=[later, earlier])
