"""A message that answers the question which the last reply asked."""

from stillroom.core.chats import Option

YES = {"yes", "y", "yeah", "yep", "yes please", "right", "correct", "exactly", "that's right"}
NO = {"no", "n", "nope", "neither", "none", "none of these", "none of them"}


def _plainly(text: str) -> str:
    return text.strip(" \n.!").replace("’", "'").casefold()


def picked(text: str, options: list[Option]) -> Option | None:
    """The option that the message gives by its number, by its words, or by a yes to a question of yes or no."""
    said = _plainly(text)
    for number, option in enumerate(options, 1):
        title = _plainly(option.text)
        is_agreed_to = said in YES and (title == "yes" or len(options) == 1)
        is_named = (option.reading or option.teaches) and said in (title, title.removeprefix("no: "))
        if is_agreed_to or is_named or said == str(number):
            return option
    return None


def turns_down(text: str, options: list[Option]) -> bool:
    return bool(options) and _plainly(text) in NO
