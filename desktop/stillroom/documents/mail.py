"""E-mail: a message as a page, and its attachments as files. Nothing that a message links to is fetched."""

import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path, PurePosixPath
from typing import Any

import chardet

from stillroom.core.disk import writing_scratch
from stillroom.core.documents import Page
from stillroom.core.errors import BadInput
from stillroom.core.formats import DOCUMENTS, MAIL
from stillroom.core.wording import file_name, named, unused_name
from stillroom.documents.mail_threads import EARLIER, joined, own_and_earlier
from stillroom.documents.pages import PageWriter
from stillroom.tables.reading.formats import is_table_file
from stillroom.tables.reading.limits import check_size

MOST_MAIL_BYTES = 100_000_000
MOST_ATTACHMENTS = 100
"""With those of the messages that are attached."""
MOST_FORWARDED = 3
"""How deep a message may lie inside others."""
MOST_NESTED_PARTS = 20
LONGEST_STEM = 100
HEADERS = ("From", "To", "Cc", "Bcc", "Date")
BODIES = ("text/html", "text/plain")
BROKEN = (ValueError, LookupError, AttributeError, TypeError, RecursionError)
"""What Python's parser raises on headers that follow no rule."""


@dataclass
class Mail:
    subject: str
    headers: dict[str, str]
    bodies: list[tuple[str, str]] = field(default_factory=list)
    """Each one's type and text."""
    attachments: list[tuple[PurePosixPath, bytes]] = field(default_factory=list)


def read_mail(path: Path) -> tuple[list[Page], list[str]]:
    """A page for the message and one for those that it quotes, and a note on any attachment that cannot be read."""
    mail = _parsed(path)
    writer = PageWriter()
    writer.paragraph(mail.subject and f"Subject: {mail.subject}", is_heading=True)
    for header, value in mail.headers.items():
        writer.paragraph(f"{header}: {value}")
    if mail.attachments:
        writer.paragraph(f"Attachments: {', '.join(name.name for name, _ in mail.attachments)}")
    bodies = [own_and_earlier(kind, text) for kind, text in mail.bodies if text.strip()]
    pages = [joined([writer.page(), *(own for own, _ in bodies)])]
    if (earlier := joined([earlier for _, earlier in bodies])).text:
        pages.append(joined([Page(text=EARLIER, headings=[EARLIER]), earlier]))
    unread = [name.name for name, _ in mail.attachments if not _can_be_read(name)]
    return pages, [f"Attached, but of a kind that is not read: {named(unread)}."] if unread else []


def unpack_attachments(path: Path, folder: Path) -> list[Path]:
    """Write them into the folder, named after the mail. Those of an attached message come too."""
    files: list[Path] = []
    mails = [(path, 0)]
    for mail, depth in mails:
        for name, data in _parsed(mail).attachments:
            is_a_mail = name.suffix.lower() == MAIL
            if not _can_be_read(name):
                continue
            if len(files) == MOST_ATTACHMENTS:
                raise BadInput(f"{path.name} has more than {MOST_ATTACHMENTS} attachments, which is the limit.")
            if is_a_mail and depth == MOST_FORWARDED:
                raise BadInput(f"{path.name} has messages more than {MOST_FORWARDED} deep, which is the limit.")
            stem = f"{_cut(path.stem)} - {_cut(file_name(name.stem)) or 'attachment'}"
            files.append(folder / (unused_name(stem, (file.stem for file in files)) + name.suffix.lower()))
            with writing_scratch():
                files[-1].write_bytes(data)
            if is_a_mail:
                mails.append((files[-1], depth + 1))
    return files


def _cut(stem: str) -> str:
    """A file system counts a name's length in bytes."""
    return stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")


def _can_be_read(name: PurePosixPath) -> bool:
    return name.suffix.lower() in DOCUMENTS or is_table_file(name)


def _parsed(path: Path) -> Mail:
    try:
        check_size(path.name, path.stat().st_size, MOST_MAIL_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    try:
        message: Any = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
        headers = {header: ", ".join(message.get_all(header)) for header in HEADERS if message[header]}
        mail = Mail(str(message["Subject"] or ""), headers)
        if not (mail.subject or headers):
            raise BadInput(f"{path.name} is not an e-mail. It has no sender, recipient, date or subject.")
        if message["Date"] and (sent := message["Date"].datetime):
            headers["Date"] = f"{sent.day} {sent:%B %Y, %H:%M %z}"
        for part in _leaves(message, path.name):
            if part.get_content_type() in BODIES and not (part.is_attachment() or part.get_filename()):
                mail.bodies.append((part.get_content_type(), _text_of(part)))
            else:
                mail.attachments.append(_attachment(part))
    except BROKEN as error:
        raise BadInput(f"{path.name} is damaged, or is not an e-mail.") from error
    return mail


def _leaves(part: EmailMessage, name: str, depth: int = 0) -> Iterator[EmailMessage]:
    """The bodies and attachments, without other forms of the same body or the pictures that decorate it."""
    if depth > MOST_NESTED_PARTS:
        raise BadInput(f"{name} has parts more than {MOST_NESTED_PARTS} deep, which is the limit.")
    if part.get_content_maintype() != "multipart":
        yield part
        return
    inside: list[Any] = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        # The last form is the fullest, and is the one that its reader saw.
        forms = [each for each in inside if each.is_multipart() or _is_a_body_with_text(each)]
        inside = forms[-1:]
    elif part.get_content_subtype() == "related":
        inside = [each for each in inside if each.get_content_maintype() != "image"]
    for each in inside:
        yield from _leaves(each, name, depth + 1)


def _is_a_body_with_text(part: EmailMessage) -> bool:
    return part.get_content_type() in BODIES and bool(_bytes_of(part).strip())


def _bytes_of(part: Any) -> bytes:
    return part.get_payload(decode=True) or b""


def _text_of(part: EmailMessage) -> str:
    """In the character set that it names, unless that is missing or wrong."""
    data = _bytes_of(part)
    try:
        return data.decode(part.get_content_charset("utf-8"))
    except (LookupError, UnicodeError):
        detected = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB)
        return data.decode(detected["encoding"] or "utf-8", "replace")


def _attachment(part: Any) -> tuple[PurePosixPath, bytes]:
    if part.get_content_type() == "message/rfc822":
        message = part.get_content()
        name = file_name(str(message["Subject"] or "")) or "message"
        return PurePosixPath(name + MAIL), message.as_bytes(policy=policy.default.clone(refold_source="none"))
    name = part.get_filename() or f"attachment{mimetypes.guess_extension(part.get_content_type()) or ''}"
    return PurePosixPath(name.replace("\\", "/")), _bytes_of(part)
